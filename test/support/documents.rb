# frozen_string_literal: true

# Builds profiles with chosen figures.
module Documents
  MS = 1_000_000
  FILES = { "App" => "/app/app.rb", "Lib" => "/usr/lib/ruby/gems/3.1.0/gems/lib-1.0/lib/lib.rb" }.freeze
  # [path, calls, milliseconds without callees, context]. Contexts: 0 is the main thread, 1 the same under job=import,
  # 2 the thread "worker", 3 a child process.
  SHOP = [
    ["(main)", 0, 10], ["(main) App#run", 1, 40], ["(main) App#run Array#each", 1, 50],
    ["(main) App#run Array#each App#render", 1200, 300], ["(main) App#run Array#each App#render App#render", 30, 100],
    ["(main) App#run Lib#load", 2, 150, 1], ["(main) App#run Lib#load Array#each", 2, 45, 1],
    ["(main) App#run Lib#load Array#each App#parse", 8, 100, 1], ["(main) App#run App#log", 5, 5],
    ["(thread)", 1, 0, 2], ["(thread) App#parse", 4, 120, 2], ["(main) App#run App#render", 7, 80, 3]
  ].freeze

  def shop = @shop ||= profile_with(document)
  def column(values) = TestCase::Native::Column.from(values)
  def profile_with(document) = Rbsight::Profile.load(write("built.rbsight", TestCase::Native.encode(document)))

  def document(rows = SHOP)
    paths = rows.map { _1.first.split }
    names = paths.flatten.uniq
    { meta: { "mode" => "trace", "measure" => "wall", "command" => "shop.rb" }, **places,
      functions: names.each_with_index.map { |name, id| function(name, id) },
      frames: { "function" => column([*0...names.size]), "line" => column([0] * names.size) },
      stacks: { "parent" => column(paths.map { paths.index(_1[0..-2]) || -1 }),
                "frame" => column(paths.map { names.index(_1.last) }) },
      measurements: measurements(rows) }
  end

  private

  def places
    process = { command: "shop.rb", ruby: "3.1.0", details: {}, losses: {} }
    { processes: [{ pid: 100, main: true, started_at_ns: 0, duration_ns: 800 * MS, **process },
                  { pid: 101, main: false, started_at_ns: 770 * MS, duration_ns: 80 * MS, **process }],
      threads: [[0, 1, "main"], [0, 2, "worker"], [1, 1, "main"]].map do |id, number, name|
        { process: id, number: number, name: name, thread_count: 1 }
      end,
      contexts: [{ thread: 0, labels: {} }, { thread: 0, labels: { "job" => "import" } }, { thread: 1, labels: {} },
                 { thread: 2, labels: {} }] }
  end

  def function(name, id)
    file = FILES[name[/\A\w+/]]
    return { name: name, kind: "ruby", file: file, line: id * 10 } if file

    { name: name, kind: name[0] == "(" ? "vm" : "c" }
  end

  # Each call costs the tracer 10 µs.
  def measurements(rows)
    { "stack" => [*0...rows.size], "context" => rows.map { _1[3] || 0 }, "calls" => rows.map { _1[1] },
      "time" => rows.map { _1[2] * MS }, "overhead" => rows.map { _1[1] * 10_000 } }.transform_values { column(_1) }
  end
end
