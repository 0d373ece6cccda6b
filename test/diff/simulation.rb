# frozen_string_literal: true

require_relative "../support/documents"

# Makes the profiles that a sampler would take of a made-up program, on a machine whose speed drifts.
class Simulation
  include Documents

  # `noise` is the standard deviation of the logarithm of a run's time.
  def initialize(seed, noise: 0)
    @random = Random.new(seed)
    @noise = noise
    @runs = 0
  end

  # `program` gives the milliseconds of each path.
  def run(program, slowdown: 1)
    speed = slowdown * Math.exp(normal * @noise) * (@random.rand < @noise ? 1.5 : 1)
    sampled(program.map { |path, time| [path, ((time * speed * Math.exp(normal * @noise / 4)) + @random.rand).floor] })
  end

  # `rows` are [path, milliseconds, labels], and `entries` has how often each set of labels was entered, by its last.
  def sampled(rows, entries = {})
    labels = [{}, *rows.filter_map { _1[2] }, *entries.keys].uniq
    parts = document(with_callers(rows).map { |path, time, under| [path, time, time, labels.index(under || {})] })
    duration_ns = rows.sum { _1[1] } * MS
    parts.merge(meta: { "mode" => "sample", "measure" => "wall" }, threads: parts[:threads].first(1),
                measurements: parts[:measurements].except("overhead").transform_keys("calls" => "samples"),
                processes: [parts[:processes][0].merge(started_at_ns: @runs += 1, duration_ns:)],
                contexts: labels.map { { thread: 0, labels: _1, state: "running" } },
                entries: entries.map { |under, times| { context: labels.index(under), key: under.keys.last, times: } })
  end

  private

  def normal = Math.sqrt(-2 * Math.log(1 - @random.rand)) * Math.cos(2 * Math::PI * @random.rand)

  def with_callers(rows)
    callers = rows.flat_map { |path, _| (1...path.split.size).map { path.split.first(_1).join(" ") } }
    (callers.uniq.map { [_1, 0] } + rows).sort_by.with_index { |(path, _), index| [path.split.size, index] }
  end
end
