# frozen_string_literal: true

# Builds sampled profiles from rows of [thread, state, milliseconds, stack, labels, more of the context].
# A stack has ">" between its frames.
# A frame is a core method's name, or NAME@FILE:LINE, where a file under gem/ is a library's.
module Samples
  MS = 1_000_000

  def samples(rows, details: {}, losses: {}, jit: nil)
    document = samples_document(rows, details, losses)
    document[:processes][0][:jit] = jit if jit
    Rbsight::Profile.load(write("samples.rbsight", TestCase::Native.encode(document)))
  end

  private

  def integers(values) = TestCase::Native::Column.from(values)

  def samples_document(rows, details, losses)
    threads = ["main"] | rows.map(&:first)
    paths = rows.map { _1[3].split(" > ") }
    stacks = paths.flat_map { |path| (1..path.size).map { path.first(_1) } }.uniq
    frames = stacks.map(&:last).uniq
    { meta: { "mode" => "sample", "measure" => "wall", "command" => "app.rb" }, **sampled_code(frames),
      processes: [{ pid: 7, main: true, command: "app.rb", ruby: "3.4.0", started_at_ns: 0, duration_ns: 1000 * MS,
                    details: { interval_ns: MS, **details }, losses: }],
      threads: threads.map.with_index { |name, id| { process: 0, number: id + 1, name:, thread_count: 1 } },
      contexts: rows.map { sampled_context(threads, _1) },
      stacks: { "parent" => integers(stacks.map { stacks.index(_1[0..-2]) || -1 }),
                "frame" => integers(stacks.map { frames.index(_1.last) }) },
      measurements: sampled_amounts(rows, paths.map { stacks.index(_1) }) }
  end

  def sampled_context(threads, row)
    { thread: threads.index(row[0]), state: row[1], labels: row[4].to_h, **row[5].to_h }
  end

  def sampled_amounts(rows, stacks)
    { "stack" => stacks, "context" => rows.each_index.to_a, "time" => rows.map { _1[2] * MS },
      "samples" => rows.map { _1[2] } }.transform_values { integers(_1) }
  end

  def sampled_code(frames)
    places = frames.map { _1.match(/\A(.*?)(?:@(.*?)(?::(\d+))?)?\z/).captures }
    functions = places.map { _1.first(2) }.uniq
    { functions: functions.map { |name, file| sampled_function(name, file) },
      frames: { "function" => integers(places.map { functions.index(_1.first(2)) }),
                "line" => integers(places.map { _1.last.to_i }) } }
  end

  def sampled_function(name, file)
    return { name:, kind: name.start_with?("(") ? "vm" : "c" } unless file

    { name:, kind: "ruby", file: "/srv/#{file.sub(%r{\Agem/}, "gems/lib-1.0/")}", line: 1 }
  end
end
