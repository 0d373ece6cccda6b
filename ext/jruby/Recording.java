package org.jruby.internal.rbsight;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Instant;
import java.util.Map;
import org.jruby.Ruby;
import org.jruby.runtime.ThreadContext;
import org.jruby.runtime.builtin.IRubyObject;
import org.jruby.runtime.profile.ProfileCollection;

/**
 * The trace of one JRuby, from its start until the process ends. The package is under org.jruby.internal because
 * JRuby leaves such frames out of the backtraces that mix Java with Ruby.
 */
public final class Recording {
    final Ruby runtime;
    final String measure;
    final String command;
    final boolean coreCalls;
    final Functions functions;
    final Tracks tracks;
    final long pid = ProcessHandle.current().pid();
    final long startedAtNs;

    private final Map<String, String> settings;
    private final long startNs;

    private Recording(Ruby runtime, Map<String, String> settings) {
        this.runtime = runtime;
        this.settings = settings;
        measure = settings.get("measure");
        command = settings.get("command");
        coreCalls = Boolean.parseBoolean(settings.get("c_calls"));
        functions = new Functions(runtime);
        tracks = new Tracks(measure, Integer.parseInt(settings.get("max_nodes")));
        Instant now = Instant.now();
        startedAtNs = now.getEpochSecond() * 1_000_000_000L + now.getNano();
        startNs = System.nanoTime();
    }

    /** Called from Ruby, on the main thread. */
    public static void start(IRubyObject anyObject, Map<String, String> settings) throws ReflectiveOperationException {
        Ruby runtime = anyObject.getRuntime();
        if (runtime.getInstanceConfig().isProfiling()) {
            // The program's Gemfile may have a copy of its own.
            if (runtime.getProfilingService().getClass().getName().equals(Hook.class.getName())) return;

            throw new IllegalStateException("JRuby's own profiler is on");
        }
        Recording recording = new Recording(runtime, settings);
        Shadow main = recording.tracks.meetMain(runtime.getCurrentContext());
        new Hook(recording).install(main);
        // After the at_exit blocks. When the JVM shuts down, the main thread may be gone, and its clock with it.
        runtime.pushPostExitFunction(context -> {
            recording.shadowOf(context).settle();
            return 0;
        });
        Runtime.getRuntime().addShutdownHook(new Thread(recording::save, "rbsight"));
        main.skip();
    }

    Shadow shadowOf(ThreadContext context) {
        ProfileCollection known = context.getProfileCollection();
        return known != null ? (Shadow) known : Hook.attach(context, tracks.meet(context));
    }

    long durationNs() {
        return System.nanoTime() - startNs;
    }

    /** Other threads may still run. Recording goes on, since an exec may fail; a later save replaces this one. */
    synchronized void save() {
        String output = settings.get("output");
        try {
            Document document = new Export(this).document();
            if (!saveInSpool(document)) document.save(Paths.get(output));
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            System.err.println("rbsight: cannot save " + output + ": " + e);
        }
    }

    /** False if `rbsight record` did not start this process, or has ended. */
    private boolean saveInSpool(Document document) throws IOException {
        String spool = settings.get("spool");
        if (spool == null || ProcessHandle.of(Long.parseLong(settings.get("collector"))).isEmpty()) return false;

        Path folder = Paths.get(spool);
        try {
            document.replace(folder.resolve(pid + "-" + startedAtNs + ".rbsight"));
            return true;
        } catch (NoSuchFileException | AccessDeniedException e) {
            return false;
        }
    }

    boolean isMain() {
        return Boolean.parseBoolean(settings.get("main"));
    }
}
