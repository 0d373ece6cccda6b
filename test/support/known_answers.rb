# frozen_string_literal: true

require_relative "json_report"
require_relative "workspace"

# Runs a program plainly and under `rbsight record`. Its stdout and status must be the same, and the main process's
# report must agree with its comments:
#
#   # mode: M                          record in this mode, whatever the caller says
#   # calls: NAME N                    exactly N calls (trace mode; with --calls, if NAME is a Ruby method)
#   # exit: N                          the program's status; 128 + signal where a signal ends it
#   # self: NAME P D, # total: ...     P% ± D points of the time of the methods so listed; P may be `measured`,
#                                      which takes it from the plain run's stderr
#   # allocations: NAME N D            N ± D% under that method; also `bytes` and `retained_bytes`
#   code # line: P D                   P% ± D points of the self time of the lines so marked
#   code # site: METHOD field=value    the site on this line that calls METHOD has these fields
#   code # invalidation: field=value   an invalidation with these fields is blamed on this line
class KnownAnswers
  PROGRAMS = File.expand_path("../programs", __dir__)

  class << self
    # The programs under test/programs that a glob such as "survival/*" matches.
    def programs(glob) = Dir[File.join(PROGRAMS, "#{glob}.rb")]

    # A plain run is shared between the tests of a program, unless it supplies timings.
    def plain_runs = @plain_runs ||= {}
  end

  attr_reader :mode, :report

  def initialize(path, mode:, ruby_flags: [], record_flags: [], env: {})
    @path = File.expand_path(path, PROGRAMS)
    @lines = File.readlines(@path, chomp: true, encoding: Encoding::UTF_8)
    @mode = headers("mode").dig(0, 0) || mode.to_s
    @command = [*Workspace::RUBY, *ruby_flags, @path]
    @record_flags = record_flags
    @env = env
  end

  # What disagrees, as sentences; empty when all is well.
  def faults
    Workspace.open do |workspace|
      @plain = run_plainly(workspace)
      recorded = workspace.rbsight("record", "--mode", mode, "--quiet", *@record_flags, "--", *@command, env: @env)
      reported = workspace.rbsight("report", "-f", "json", "--process", "main")
      next [*behaviour(recorded), "no report: #{recorded.err}#{reported.err}"] unless reported.status.zero?

      @report = JsonReport.new(reported.out)
      [behaviour(recorded), calls, shares("self"), shares("total"), line_shares, memory, sites].flatten.compact
    end
  end

  private

  def run_plainly(workspace)
    return workspace.run(*@command, env: @env) if @lines.any?(/\A# (self|total): \S+ measured/)

    KnownAnswers.plain_runs[[@command, @env.reject { |key, _| key.start_with?("RBSIGHT_") }]] ||=
      workspace.run(*@command, env: @env)
  end

  def headers(key) = @lines.filter_map { _1[/\A# #{key}: (.*)/, 1]&.split }

  # [line number, words] for each comment that follows code.
  def marks(key)
    @lines.each.with_index(1).filter_map { |line, n| line[/\S +# #{key}: (.*)/, 1]&.then { [n, _1.split] } }
  end

  def same(what, got, wanted) = ("#{what}: #{got.inspect}, expected #{wanted.inspect}" unless got == wanted)

  def near(what, got, wanted, margin)
    "#{what}: #{format("%.1f, expected %.1f ± %.1f", got, wanted, margin)}" unless (got - wanted).abs <= margin
  end

  def behaviour(recorded)
    [same("stdout", recorded.out, @plain.out), same("status", recorded.status, @plain.status),
     *headers("exit").map { |(status)| same("unprofiled status", @plain.status, Integer(status)) }].compact
  end

  def calls
    counted = headers("calls").select do |name, _|
      mode == "trace" || (@record_flags.include?("--calls") && ruby?(name))
    end
    counted.map { |name, n| same("calls of #{name}", report.calls(name), Integer(n)) }
  end

  def ruby?(name)
    @lines.any?(/\b(def (self\.)?|define_method\(:)#{Regexp.escape(name[/[^#.]*\z/])}/)
  end

  def shares(kind)
    spent = headers(kind).to_h { |name, *| [name, report.figure(name, "#{kind}_ns")] }
    headers(kind).map do |name, share, margin|
      share = @plain.err[/^#{Regexp.escape(name)} (\S+)/, 1] if share == "measured"
      near("#{kind} % of #{name}", 100.0 * spent[name] / spent.values.sum, Float(share), Float(margin))
    end
  end

  def line_shares
    spent = marks("line").to_h { |line, _| [line, report.rows_at("lines", @path, line).sum { |row| row["self_ns"] }] }
    marks("line").map do |line, (share, margin)|
      near("% of line #{line}", 100.0 * spent[line] / spent.values.sum, Float(share), Float(margin))
    end
  end

  def memory
    %w[allocations bytes retained_bytes].map do |field|
      headers(field).map do |name, amount, percent|
        margin = Float(amount) * Float(percent) / 100
        near("#{field} of #{name}", report.figure(name, "total_#{field}"), Float(amount), margin)
      end
    end
  end

  def sites
    of_sites = marks("site").map do |line, (method, *pairs)|
      row = report.rows_at("sites", @path, line).find { _1["method"] == method }
      fields("site #{method} at line #{line}", row, pairs)
    end
    of_sites + marks("invalidation").map do |line, pairs|
      fields("invalidation at line #{line}", report.rows_at("invalidations", @path, line).first, pairs)
    end
  end

  def fields(what, row, pairs)
    return "#{what}: missing" unless row

    pairs.map { _1.split("=", 2) }.map { |field, wanted| same("#{field} of #{what}", row[field].to_s, wanted) }
  end
end
