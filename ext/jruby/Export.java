package org.jruby.internal.rbsight;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jruby.runtime.Constants;

/** Turns a recording into the tables of docs/file-format.md. A function has one frame, and a thread one context. */
final class Export {
    private final Recording recording;
    private final long durationNs;
    private final List<Map<String, Object>> threads = new ArrayList<>();
    private final Map<Function, Integer> functionIds = new HashMap<>();
    private final Map<Map<String, Object>, Integer> functionRows = new LinkedHashMap<>();
    private final Map<Node, Long> unsettled = new HashMap<>();
    private final Document.Column parents = new Document.Column();
    private final Document.Column frames = new Document.Column();
    private final Map<String, Document.Column> measurements = new LinkedHashMap<>();
    private double costOfStretch;
    private long truncatedCalls;

    Export(Recording recording) {
        this.recording = recording;
        for (Track track : recording.tracks.all()) {
            Shadow running = track.running;
            if (running != null) unsettled.put(running.top, running.unsettled());
        }
        durationNs = recording.durationNs();
    }

    Document document() {
        costOfStretch = Calibration.costOfStretch(recording.measure);
        Map<List<Object>, Integer> rows = new HashMap<>();
        for (Track track : recording.tracks.all()) {
            track.refreshName();
            int thread = rows.computeIfAbsent(List.of(track.number, track.name()), unused -> addThread(track));
            threads.get(thread).merge("thread_count", track.threadCount, (a, b) -> (Integer) a + (Integer) b);
            int root = addTree(track.root, -1, thread);
            if (track.fibers.stretches > 0) addTree(track.fibers, -1, thread);
            long pathless = Arrays.stream(track.pathless.children).mapToLong(n -> n == null ? 0 : n.calls).sum();
            if (pathless > 0) addTree(track.pathless, root, thread);
            truncatedCalls += pathless;
        }
        return new Document(tables());
    }

    private Map<String, Object> tables() {
        List<Object> contexts = new ArrayList<>();
        for (int id = 0; id < threads.size(); id++) contexts.add(Map.of("thread", id, "labels", Map.of()));
        Document.Column functions = new Document.Column();
        Document.Column lines = new Document.Column();
        for (int id = 0; id < functionRows.size(); id++) {
            functions.add(id);
            lines.add(0);
        }
        return Map.of("meta", Map.of("mode", "trace", "measure", recording.measure), "processes", List.of(process()),
                "threads", threads, "contexts", contexts, "functions", functionRows.keySet(),
                "frames", Map.of("function", functions, "line", lines),
                "stacks", Map.of("parent", parents, "frame", frames), "measurements", measurements);
    }

    private Map<String, Object> process() {
        Map<String, Long> losses = new HashMap<>(Map.of("truncated_calls", truncatedCalls,
                "functions_past_limit", recording.functions.pastLimit.sum(),
                "unmeasured_fibers", (long) recording.tracks.unmeasuredFibers()));
        losses.values().removeIf(count -> count == 0);
        return Map.of("pid", recording.pid, "main", recording.isMain(), "command", recording.command,
                "ruby", "jruby " + Constants.VERSION, "started_at_ns", recording.startedAtNs, "duration_ns", durationNs,
                "details", Map.of("c_calls", recording.coreCalls, "max_nodes", recording.tracks.maxNodes),
                "losses", losses);
    }

    private int addThread(Track track) {
        threads.add(new HashMap<>(Map.of("process", 0, "number", track.number, "name", track.name())));
        return threads.size() - 1;
    }

    /** Returns the id of the root's stack. */
    private int addTree(Node root, int parent, int context) {
        int first = parents.size();
        Deque<Map.Entry<Node, Integer>> waiting = new ArrayDeque<>();
        waiting.push(Map.entry(root, parent));
        while (!waiting.isEmpty()) {
            Map.Entry<Node, Integer> next = waiting.pop();
            Integer stack = parents.size();
            addStack(next.getKey(), next.getValue(), context);
            for (Node child : next.getKey().children) {
                if (child != null) waiting.push(Map.entry(child, stack));
            }
        }
        return first;
    }

    private void addStack(Node node, int parent, int context) {
        long raw = Math.max(0, node.amount) + unsettled.getOrDefault(node, 0L);
        long overhead = Math.min(raw, (long) (node.stretches * costOfStretch));
        measure("stack", parents.size());
        measure("context", context);
        measure("calls", node.function == Function.TRUNCATED ? 0 : node.calls);
        measure(recording.measure.equals("bytes") ? "bytes" : "time", raw - overhead);
        measure("overhead", overhead);
        measure("wait", 0); // there is no GVL to wait for
        measure("suspended", node.suspended);
        parents.add(parent);
        frames.add(functionIds.computeIfAbsent(node.function, this::addFunction));
    }

    private void measure(String metric, long value) {
        measurements.computeIfAbsent(metric, unused -> new Document.Column()).add(value);
    }

    /** Methods of different classes without a name come to the same row. */
    private int addFunction(Function function) {
        Map<String, Object> row = new HashMap<>(Map.of("name", function.name(), "kind", function.kind));
        if (function.file != null) row.putAll(Map.of("file", function.file, "line", function.line));
        return functionRows.computeIfAbsent(row, unused -> functionRows.size());
    }
}
