package org.jruby.internal.rbsight;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** Reads the measure, for the Java thread that made it. It never goes back. */
abstract class Clock {
    static final Clock STOPPED = new Clock() {
        @Override
        long read() {
            return 0;
        }
    };

    static Clock of(String measure) {
        switch (measure) {
            case "wall": return new Wall();
            case "cpu": return new Cpu();
            case "user": return new Split(true);
            case "system": return new Split(false);
            case "bytes": return new Bytes();
            default: throw new IllegalArgumentException("unknown measure " + measure);
        }
    }

    abstract long read();

    /** From any thread. */
    long readFromOutside() {
        return read();
    }

    /** Whether it also runs while other fibers do. */
    boolean isShared() {
        return false;
    }

    /** The JVM keeps no figures for a virtual thread, on which JRuby runs fibers from Java 21. */
    boolean works() {
        return readFromOutside() >= 0;
    }

    private static final class Wall extends Clock {
        @Override
        long read() {
            return System.nanoTime();
        }

        @Override
        boolean isShared() {
            return true;
        }

        @Override
        boolean works() {
            return true;
        }
    }

    private abstract static class OfThread extends Clock {
        /** Not loaded for wall time, as it is slow to start. */
        private static ThreadMXBean bean;

        @SuppressWarnings("deprecation") // threadId() needs Java 19
        final long id = Thread.currentThread().getId();

        static ThreadMXBean threads() {
            if (bean == null) bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            return bean;
        }
    }

    private static final class Bytes extends OfThread {
        @Override
        long read() {
            return threads().getThreadAllocatedBytes(id);
        }
    }

    /** The CPU clock is a system call. A thread that is back within microseconds has not left its CPU. */
    private static class Cpu extends OfThread {
        private static final long SHORT_NS = 10_000;

        private long wallNs = System.nanoTime() - SHORT_NS;
        private long cpuNs;

        @Override
        long read() {
            long now = System.nanoTime();
            if (now - wallNs < SHORT_NS) {
                cpuNs += now - wallNs;
                wallNs = now;
            } else {
                cpuNs = Math.max(cpuNs, threads().getThreadCpuTime(id));
                wallNs = System.nanoTime();
            }
            return cpuNs;
        }

        @Override
        long readFromOutside() {
            return threads().getThreadCpuTime(id);
        }
    }

    /** User time comes in ticks of 10 ms, and from a file, so it is read only once the CPU clock has moved enough. */
    private static final class Split extends Cpu {
        private static final long STEP_NS = 5_000_000;

        private final boolean user;
        private long nextAtNs;
        private long value;

        Split(boolean user) {
            this.user = user;
        }

        @Override
        long read() {
            long cpuNs = super.read();
            if (cpuNs >= nextAtNs) {
                nextAtNs = cpuNs + STEP_NS;
                value = Math.max(value, readFromOutside());
            }
            return value;
        }

        @Override
        long readFromOutside() {
            long userNs = threads().getThreadUserTime(id);
            return user || userNs < 0 ? userNs : Math.max(0, threads().getThreadCpuTime(id) - userNs);
        }
    }
}
