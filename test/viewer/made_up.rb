# frozen_string_literal: true

require "rbsight"

# A sampled profile with chosen figures, so that tests know what every pixel and range should give.
module MadeUp
  Native = Rbsight.const_get(:Native)
  MS = 1_000_000
  SOURCE = <<~RUBY
    def run
      load_all # load_all reads the rows
      render(render(1))
    end
  RUBY
  FUNCTIONS = {
    "App#run" => ["ruby", "/app/app.rb", 1], "App#load_all" => ["ruby", "/app/app.rb", 10],
    "App#render" => ["ruby", "/app/app.rb", 20], "Db#query" => ["ruby", "/x/gems/db-1.0/lib/db.rb", 5],
    "Kernel#sleep" => ["c"], "(GC marking)" => ["vm"], "Worker#poll" => ["ruby", "/app/worker.rb", 1]
  }.freeze
  THREADS = %w[main worker sleeper].freeze
  # [thread, labels, state, tier]
  CONTEXTS = [[0, { "route" => "GET /users" }, "running", "interpreter"], [0, {}, "running", "jit"],
              [0, {}, "gc_mark"], [1, {}, "gvl_wait"], [1, {}, "running", "interpreter"], [2, {}, "blocked"]].freeze
  # [start, milliseconds, context, frames]
  SPANS = [
    [0, 400, 0, "App#run:2 App#load_all:11 Db#query:6"], [400, 300, 1, "App#run:3 App#render:21 App#render:22"],
    [700, 100, 2, "App#run:3 App#render:21 (GC marking)"], [800, 200, 1, "App#run:3 App#render:22"],
    [0, 750, 3, "Worker#poll:2"], [750, 250, 4, "Worker#poll:2 Db#query:6"], [0, 1000, 5, "Kernel#sleep"]
  ].freeze

  class << self
    # `wait` is the state in which the worker waits.
    def save(path, wait: "gvl_wait", **details)
      whole = document(details)
      whole[:contexts].each { _1[:state] = wait if _1[:state] == "gvl_wait" }
      File.binwrite(path, Native.encode(whole))
    end

    # With a second route, in which the line that loops in the first runs once.
    def save_with_two_routes(path)
      whole = document({})
      whole[:contexts][1][:labels] = { "route" => "GET /user" }
      whole[:events] << { **whole[:events].first, context: 1, times: 1, spans: [400 * MS, MS] }
      whole[:entries] << { context: 1, key: "route", times: 1 }
      File.binwrite(path, Native.encode(whole))
    end

    # The thread that sleeps for all of the second also serves one short request.
    def save_with_light_traffic(path)
      whole = document({})
      whole[:contexts][0][:thread] = 2
      whole[:measurements]["time"] = column([6, *SPANS.drop(1).map { _1[1] }]) * MS
      File.binwrite(path, Native.encode(whole.except(:timeline)))
    end

    # With sixty callers of the first function.
    def save_with_many_callers(path)
      ids = [*1..60]
      functions = [{ name: "IO#read", kind: "c" }, *ids.map { { name: "App#step#{_1}", kind: "ruby", file: "/a.rb" } }]
      stacks = { "parent" => column(ids.map { -1 } + ids.map(&:pred)), "frame" => column(ids + ids.map { 0 }) }
      measurements = { "stack" => column(ids) + 59, "context" => column(ids) * 0, "time" => column(ids) * MS }
      frames = { "function" => column([0, *ids]), "line" => column([0, *ids]) }
      whole = { **document({}).slice(:meta), **places({}), functions:, frames:, stacks:, measurements: }
      File.binwrite(path, Native.encode(whole))
    end

    private

    def column(values) = Native::Column.from(values)

    def document(details)
      paths = SPANS.map { _1.last.split(/ (?=[A-Z(])/) }
      stacks = paths.flat_map { |path| (1..path.size).map { path.first(_1) } }.uniq
      frames = stacks.map(&:last).uniq
      { meta: { "mode" => "sample", "measure" => "wall", "command" => "shop.rb" }, **places(details), **code(frames),
        stacks: { "parent" => column(stacks.map { stacks.index(_1[0..-2]) || -1 }),
                  "frame" => column(stacks.map { frames.index(_1.last) }) },
        **samples(paths.map { stacks.index(_1) }), **events }
    end

    def samples(stacks)
      starts, lengths, contexts = SPANS.transpose.first(3).map { column(_1) }
      spans = { "stack" => column(stacks), "context" => contexts }
      { measurements: { **spans, "time" => lengths * MS, "samples" => lengths },
        timeline: { **spans, "start_ns" => starts * MS, "duration_ns" => lengths * MS },
        gc_pauses: { "process" => column([0]), "start_ns" => column([700 * MS]), "duration_ns" => column([100 * MS]) } }
    end

    def places(details)
      { processes: [{ pid: 7, main: true, command: "shop.rb", ruby: "3.4.0", started_at_ns: 0, duration_ns: 1000 * MS,
                      details: { interval_ns: MS, **details }, losses: { dropped_samples: 3 } }],
        threads: THREADS.map.with_index { |name, id| { process: 0, number: id + 1, name:, thread_count: 1 } },
        contexts: CONTEXTS.map { |thread, labels, state, tier| { thread:, labels:, state:, tier: } } }
    end

    def code(frames)
      names, lines = frames.map { _1.split(":").values_at(0, 1) }.transpose
      { functions: FUNCTIONS.map { |name, (kind, file, line)| { name:, kind:, file:, line: } },
        frames: { "function" => column(names.map { FUNCTIONS.keys.index(_1) }), "line" => column(lines.map(&:to_i)) },
        sources: [{ function: 0, line: 1, text: SOURCE }] }
    end

    def events
      spans = [0, 100, 200, 300].flat_map { [_1 * MS, 50 * MS] }
      { events: [{ context: 0, kind: "sql", name: "SELECT <b> FROM posts WHERE id = ?", file: "/app/app.rb", line: 2,
                   times: 4, duration_ns: 200 * MS, spans: }],
        entries: [{ context: 0, key: "route", times: 1 }] }
    end
  end
end
