# frozen_string_literal: true

require_relative "../support/documents"

# Makes the profiles that a sampler would take of a made-up program, on a machine whose speed drifts.
class Simulation
  include Documents

  STRETCHES = 16

  def initialize(seed)
    @random = Random.new(seed)
    @runs = 0
  end

  # `program` gives the milliseconds of each path. With `turns` all of them run in every stretch of time, else one
  # after another. Paths that end in Kernel#sleep are blocked, and do not follow the machine's speed.
  def run(program, turns: true, drift: 0.3)
    speed = (1 + drift)**(@random.rand - 0.5)
    factors = program.transform_values { Math.exp(normal * [drift / 5, 0.02].min) }
    spans = stretches(program, turns).flat_map do |stretch|
      local = speed * Math.exp(normal * drift / 6)
      stretch.map { |path, time| [path, samples(asleep?(path) ? time : time * local * factors[path])] }
    end
    profile(spans.reject { _1.last.zero? })
  end

  # The methods run one after another, each for its milliseconds times its slowdown, which the yardstick shows.
  def paced_run(program, slowdowns, processor: 1)
    spans = program.zip(slowdowns).map { |(path, time), slowdown| [path, (time * slowdown).round] }
    paces = spans.zip(slowdowns).flat_map { |(_, time), slowdown| [(1_000_000 / slowdown).round] * (time / 10) }
    profile(spans).tap { _1[:processes][0].merge!(processor:, pace_step_ns: 10 * MS, paces:) }
  end

  private

  def asleep?(path) = path.end_with?("Kernel#sleep")
  def normal = Math.sqrt(-2 * Math.log(1 - @random.rand)) * Math.cos(2 * Math::PI * @random.rand)

  # Samples come at even intervals, so only the ends of a visit are left to chance.
  def samples(time) = (time + @random.rand).floor

  def stretches(program, turns)
    pieces = Array.new(STRETCHES) { program.map { |path, time| [path, time.fdiv(STRETCHES)] } }
    turns ? pieces : pieces.transpose.flatten(1).each_slice(program.size).to_a
  end

  def profile(spans)
    paths = spans.map(&:first).uniq.flat_map { |path| (1..path.split.size).map { path.split.first(_1).join(" ") } }.uniq
    counts = paths.map { |path| spans.sum { |other, count| other == path ? count : 0 } }
    parts = document(paths.zip(counts).map { |path, count| [path, count, count, asleep?(path) ? 1 : 0] })
    parts[:measurements] = parts[:measurements].except("overhead").transform_keys("calls" => "samples")
    parts.merge(meta: { "mode" => "sample", "measure" => "wall" }, timeline: timeline(spans, paths),
                processes: [parts[:processes][0].merge(started_at_ns: @runs += 1, duration_ns: counts.sum * MS)],
                threads: parts[:threads].first(1),
                contexts: %w[running blocked].map { { thread: 0, labels: {}, state: _1 } })
  end

  def timeline(spans, paths)
    now = 0
    rows = spans.map do |path, count|
      [paths.index(path), asleep?(path) ? 1 : 0, now, count * MS].tap { now += count * MS }
    end
    %w[stack context start_ns duration_ns].zip(rows.transpose).to_h.transform_values { column(_1) }
  end
end
