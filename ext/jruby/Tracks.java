package org.jruby.internal.rbsight;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jruby.RubyThread;
import org.jruby.runtime.ThreadContext;

/** The threads of a recording, and the room for call paths that they share. */
final class Tracks {
    private static final int MAX_OWN_ROWS = 256;
    private static final int MAX_SHARED_ROWS = 256;
    /** The paths live in the program's heap, at about 100 bytes each, and may fill an eighth of it. */
    private static final long HEAP_BYTES_PER_NODE = 800;

    final int maxNodes;

    private final String measure;
    private final AtomicInteger room;
    private final List<Track> all = new ArrayList<>();
    private final Map<String, List<Track>> sharedByName = new HashMap<>();
    private int unmeasuredFibers;

    Tracks(String measure, int maxNodes) {
        this.measure = measure;
        this.maxNodes = (int) Math.min(maxNodes, Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_NODE);
        room = new AtomicInteger(this.maxNodes);
    }

    boolean takeNode() {
        return room.get() > 0 && room.getAndDecrement() > 0;
    }

    synchronized Shadow meetMain(ThreadContext context) {
        if (!Clock.of(measure).works()) throw new IllegalStateException("this JVM cannot measure " + measure);

        return begin(add(new Track(1, "main")), context.getThread());
    }

    /** Called on the thread or fiber itself, at its first call. */
    synchronized Shadow meet(ThreadContext context) {
        RubyThread thread = context.getFiberCurrentThread();
        ThreadContext home = thread == context.getThread() ? null : thread.getContext();
        if (home != null && home.getProfileCollection() != null) {
            Track track = ((Shadow) home.getProfileCollection()).track();
            return new Shadow(this, track, newClock(), track.fibers);
        }
        String name = Track.nameOf(thread);
        return begin(all.size() <= MAX_OWN_ROWS ? add(new Track(all.size() + 1, name)) : shared(name), thread);
    }

    synchronized List<Track> all() {
        return new ArrayList<>(all);
    }

    synchronized int unmeasuredFibers() {
        return unmeasuredFibers;
    }

    private Shadow begin(Track track, RubyThread thread) {
        track.giveToCurrent(thread);
        track.running = new Shadow(this, track, newClock(), track.root);
        return track.running;
    }

    private Clock newClock() {
        Clock clock = Clock.of(measure);
        if (clock.works()) return clock;

        unmeasuredFibers++;
        return Clock.STOPPED;
    }

    /** Takes over the tree of a thread that has ended, so that the trees are no more than the threads alive at once. */
    private Track shared(String wanted) {
        String name = sharedByName.containsKey(wanted) || sharedByName.size() < MAX_SHARED_ROWS ? wanted
                : "other threads";
        List<Track> tracks = sharedByName.computeIfAbsent(name, unused -> new ArrayList<>());
        for (Track track : tracks) {
            if (!track.isAlive()) return track;
        }
        Track track = add(new Track(0, name));
        tracks.add(track);
        return track;
    }

    private Track add(Track track) {
        all.add(track);
        return track;
    }
}
