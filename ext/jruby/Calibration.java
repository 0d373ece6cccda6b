package org.jruby.internal.rbsight;

/** What one call or return costs in the hook. Measured at the end, when the JVM has compiled the hook. */
final class Calibration {
    private static final int BATCHES = 200;
    private static final int CALLS = 200;

    private Calibration() {
    }

    /** The best batch, so that too little is subtracted rather than too much. */
    static double costOfStretch(String measure) {
        if (measure.equals("bytes") || measure.equals("system")) return 0;

        Track track = new Track(0, "");
        Clock clock = Clock.of(measure.equals("wall") ? "wall" : "cpu");
        Shadow shadow = new Shadow(new Tracks(measure, 1), track, clock, track.root);
        track.running = shadow;
        long best = Long.MAX_VALUE;
        for (int batch = 0; batch < BATCHES; batch++) best = Math.min(best, timeBatch(shadow));
        return best / (2.0 * CALLS);
    }

    private static long timeBatch(Shadow shadow) {
        long start = System.nanoTime();
        for (int call = 0; call < CALLS; call++) {
            shadow.settle();
            shadow.popTo(shadow.push(Function.MAIN));
        }
        return System.nanoTime() - start;
    }
}
