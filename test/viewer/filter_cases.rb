# frozen_string_literal: true

require "json"
require "stringio"
require "rbsight"
require "rbsight/profile/tables"
require "rbsight/report/formats"
require "rbsight/report/findings"

# Random combinations of a profile's filters, each as the page's state and with what the reports say under it.
class FilterCases
  Report = Rbsight.const_get(:Report)

  def initialize(profile, seed)
    @profile = profile
    @tables = profile.tables
    @random = Random.new(seed)
  end

  def take(count) = Array.new(count) { |index| one(index.zero? ? [] : filters.select { @random.rand(4).zero? }) }

  private

  attr_reader :tables

  def pick(list) = list.sample(random: @random)

  def label_keys(options)
    Report::View.new(tables, **options).tables.contexts.flat_map { _1.labels.keys }.uniq
  rescue Rbsight::Error
    []
  end

  # The page leaves out idle waits unless it is asked for them, as the text reports do.
  def one(chosen)
    state = chosen.map(&:first).reduce({}, :merge)
    options = chosen.map(&:last).reduce({ idle: false }) do |all, some|
      all.merge(some) do |_, a, b|
        a ? a.merge(b) : b
      end
    end
    by = state.key?(:took) ? state[:took][:key] : pick([*label_keys(options), *built_in])
    { state:, by:, options:, **answers(**options, by:) }
  end

  def built_in = [*("thread" unless tables.sites?), *("class" if tables.memory?), *("line" if tables.lines?)]

  def answers(**options)
    report = JSON.parse(@profile.report(:json, StringIO.new, **options).string, max_nesting: false)
    findings = Report::Findings.new(Report::View.new(tables, **options)).to_a(%i[n_plus_one gc hot_method])
    { report:, findings: findings.map(&:to_h) }
  rescue Rbsight::Error => e
    { refusal: e.message }
  end

  # Each is [the page's state, the report's options].
  def filters
    context = pick(tables.contexts.reject { _1.labels.empty? })
    pid = pick(tables.processes).pid
    [[{ gems: "hide" }, { hide_gems: true }], [{ process: pid.to_s }, { process: pid }],
     *context.labels.map { |key, value| label(key, value) }, *([thread] unless tables.sites?),
     *(of_memory if tables.memory?), *(of_samples(context) if tables.samples?)]
  end

  def label(key, value)
    shown = ["", "(none)"].include?(value) || value.start_with?('"') ? JSON.generate(value) : value
    [{ "label.#{key}": shown }, { label: { key => value } }]
  end

  def thread
    row = pick(tables.threads)
    shared = tables.threads.count { _1.name == row.name && _1.process == row.process } > 1
    return [{ thread: row.name }, { thread: row.name }] unless shared && pick([true, false])

    [{ thread: "##{row.number} #{row.name}" }, { thread: row.number }]
  end

  def of_memory
    name = pick(tables.contexts.filter_map(&:class_name))
    amount = pick(tables.amounts)
    [[{ class: name }, { class_name: name }], [{ amount: }, { measure: amount }]]
  end

  def of_samples(context)
    state = pick(%w[running gc gvl_wait blocked])
    from = @random.rand(1..(tables.duration_ns / 3_000_000))
    to = from + @random.rand(1..(tables.duration_ns / 2_000_000))
    [[{ idle: "1" }, { idle: true }], [{ state: }, { state: }], *context.labels.slice("route").map { slower(*_1) },
     [{ range: "#{from}000000-#{to}000000" }, { from: "#{from}ms", to: "#{to}ms" }]]
  end

  # The page numbers the series itself.
  def slower(key, value)
    least = @random.rand(1..70)
    [{ took: { key:, value:, from: (least * 1_000_000) + 1 } }, { slower_than: "#{least}ms", label: { key => value } }]
  end
end
