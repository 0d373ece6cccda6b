package org.jruby.internal.rbsight;

import org.jruby.runtime.profile.ProfileCollection;

/** Where one fiber is in its thread's tree. JRuby keeps it in the fiber's ThreadContext. */
final class Shadow implements ProfileCollection {
    Node top;

    private final Tracks tracks;
    private final Track track;
    private final Clock clock;
    private final Node root;
    private long last;

    Shadow(Tracks tracks, Track track, Clock clock, Node root) {
        this.tracks = tracks;
        this.track = track;
        this.clock = clock;
        this.root = root;
        top = root;
        last = clock.read();
    }

    Track track() {
        return track;
    }

    /** Gives the time since the last event to the innermost call. */
    void settle() {
        long now = clock.read();
        if (track.running != this) takeOver(now);
        top.amount += now - last;
        top.stretches++;
        last = now;
    }

    /** Gives it to nobody, as it was rbsight's. */
    void skip() {
        last = clock.read();
    }

    /** Returns the caller's node. */
    Node push(Function callee) {
        Node caller = top;
        Node node = caller.find(callee);
        if (node == null) {
            pushNew(callee);
        } else {
            node.calls++;
            top = node;
        }
        return caller;
    }

    /** Names the caller, not a depth, so a return that a stack overflow cut short is made good by the next. */
    void popTo(Node caller) {
        settle();
        top = caller;
    }

    /** What the innermost call has used since the last event. Called by the thread that saves. */
    long unsettled() {
        boolean working = track.isAlive() && (top != root || root.function == Function.MAIN);
        return working ? Math.max(0, clock.readFromOutside() - last) : 0;
    }

    private void pushNew(Function callee) {
        if (top.function != Function.TRUNCATED && tracks.takeNode()) {
            top = top.findOrAdd(callee);
            top.calls++;
            track.refreshName();
            skip();
            return;
        }
        if (top.function != Function.TRUNCATED) top = child(top, Function.TRUNCATED);
        child(track.pathless, callee).calls++;
    }

    private static Node child(Node parent, Function function) {
        Node known = parent.find(function);
        return known != null ? known : parent.findOrAdd(function);
    }

    /**
     * Each fiber runs on a Java thread of its own, but those of one Ruby thread take turns, and share its wall time.
     * A fiber that the GC found abandoned unwinds out of turn, and gets none.
     */
    private void takeOver(long now) {
        Shadow previous = track.running;
        boolean inTurn = previous.top.function.switchesFibers || previous.top.function == Function.FIBER
                || previous.top.function == Function.TRUNCATED;
        if (inTurn) track.running = this;
        if (!clock.isShared()) return;

        if (inTurn) {
            previous.top.amount += Math.max(0, now - previous.last);
            previous.last = now;
            if (top != root) top.suspended += Math.max(0, now - last);
        }
        last = now;
    }

    @Override
    public void profileEnter(long method) {
    }

    @Override
    public void profileExit(long method, long startTime) {
    }
}
