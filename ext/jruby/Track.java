package org.jruby.internal.rbsight;

import java.lang.ref.WeakReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jruby.RubyString;
import org.jruby.RubyThread;

/** The call trees of one Ruby thread, or of several that had one name and ran one after another. */
final class Track {
    /** JRuby names a Java thread "Ruby-0-Thread-1: FILE:LINE". */
    private static final Pattern ORIGIN = Pattern.compile("Ruby-\\d+-Thread-\\d+.*?([^/\\\\ ]+:\\d+)");

    /** 1 for the main thread, 0 where threads share a row. */
    final int number;
    final Node root;
    final Node fibers = new Node(Function.FIBER);
    /** Counts by method of the calls that found no room for their path. */
    final Node pathless = new Node(Function.TRUNCATED);
    Shadow running;
    int threadCount;

    private String name;
    private WeakReference<RubyThread> thread = new WeakReference<>(null);
    private WeakReference<Thread> javaThread = new WeakReference<>(null);

    Track(int number, String name) {
        this.number = number;
        this.name = name;
        root = new Node(number == 1 ? Function.MAIN : Function.THREAD);
    }

    /** For the current thread. */
    static String nameOf(RubyThread thread) {
        if (thread.getName() instanceof RubyString) return Names.decode(((RubyString) thread.getName()).getByteList());

        String javaName = Thread.currentThread().getName();
        Matcher origin = ORIGIN.matcher(javaName);
        return origin.matches() ? "thread at " + origin.group(1) : javaName;
    }

    void giveToCurrent(RubyThread current) {
        thread = new WeakReference<>(current);
        javaThread = new WeakReference<>(Thread.currentThread());
        threadCount++;
    }

    boolean isAlive() {
        Thread current = javaThread.get();
        return current != null && current.isAlive();
    }

    /** A thread may be named after it has started, and be collected before the end. */
    void refreshName() {
        RubyThread current = thread.get();
        if (number != 0 && current != null && current.getName() instanceof RubyString) name = nameOf(current);
    }

    String name() {
        return name;
    }
}
