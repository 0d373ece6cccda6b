# frozen_string_literal: true

# Writes the pages that the checks in this folder open, each beside the JSON report that it must agree with.
#
#   make_pages.rb FOLDER
require "json"
require "stringio"
require_relative "filter_cases"
require_relative "made_up"
require_relative "seeded_profile"
require_relative "../support/workspace"

FOLDER = ARGV.fetch(0)
PROGRAMS = File.expand_path("../programs", __dir__)
MODES = %w[sample trace sites memory].freeze
# The others take minutes together.
TELLING = { "markup_in_names" => MODES, "non_utf8_names" => %w[sample trace],
            "deep_stack" => %w[sample trace], "recursion_direct_and_mutual" => %w[trace] }.freeze
# The same filters as the page's fragment and as a report's options.
FILTERS = { "label.job=render" => { label: { job: "render" } }, "gems=hide" => { hide_gems: true } }.freeze
BY_THREAD = { **FILTERS, "thread=worker" => { thread: "worker" } }.freeze
SHOP_FILTERS = {
  "sample" => { **BY_THREAD, "state=running" => { state: :running } }, "trace" => BY_THREAD, "sites" => FILTERS,
  "memory" => { **BY_THREAD, "class=String" => { class_name: "String" },
                             "amount=retained_bytes" => { measure: :retained_bytes } }
}.freeze

def record(name, program, *flags)
  file = File.join(FOLDER, "#{name}.rbsight")
  Workspace.open do |workspace|
    result = workspace.rbsight("record", "--quiet", "-o", file, *flags, "--", *Workspace::RUBY, "-I", Workspace::LIB,
                               *program)
    File.exist?(file) ? name : abort("#{name} was not recorded: #{result.err}")
  end
end

# Gives each call of a trace a microsecond, so that what is wide or hot does not depend on the machine's load.
def even_out(name)
  native = Rbsight.const_get(:Native)
  file = File.join(FOLDER, "#{name}.rbsight")
  parts = native.decode(File.binread(file))
  measured = parts.fetch("measurements")
  even = measured.slice("stack", "context", "calls").merge("time" => measured.fetch("calls") * 1000)
  File.binwrite(file, native.encode(parts.merge("measurements" => even)))
end

def publish(name, filters = {})
  profile = Rbsight::Profile.load(File.join(FOLDER, "#{name}.rbsight"))
  %w[html graph-html tree-html].each do |format|
    File.open(File.join(FOLDER, "#{name}.#{format}".sub(/-html\z/, ".html")), "w") { profile.report(format, _1) }
  end
  report = ->(options) { JSON.parse(profile.report(:json, StringIO.new, **options).string, max_nesting: false) }
  reports = { "" => {}, "idle=" => { idle: false }, **filters }.transform_values(&report)
  main = reports.fetch("").fetch("processes").find { _1["main"] }
  reports["process=#{main.fetch("pid")}"] = report.call({ process: :main }) if filters.any?
  File.write(File.join(FOLDER, "#{name}.json"), JSON.generate(reports))
end

survival = Dir[File.join(PROGRAMS, "survival/*.rb")].flat_map do |program|
  name = File.basename(program, ".rb")
  (ENV["SURVIVAL"] == "all" ? MODES : TELLING.fetch(name, [])).map { ["#{name}-#{_1}", program, "--mode", _1] }
end
shop = File.join(PROGRAMS, "viewer/busy_shop.rb")
middleware = File.join(PROGRAMS, "viewer/middleware.rb")
recordings = [*survival, *MODES.map { ["shop-#{_1}", shop, "--mode", _1] }, ["cpu", shop, "--measure", "cpu"],
              ["native", shop, "--native"], ["middleware", middleware, "--mode", "trace", "--measure", "allocations"],
              ["empty", %w[-e 0], "--interval", "1s"]]
halves = recordings.partition.with_index { |_, index| index.even? }
names = halves.map { |half| Thread.new { half.map { record(*_1) } } }.flat_map(&:value)
%w[markup_in_names non_utf8_names deep_stack].each { even_out("#{_1}-trace") }

MadeUp.save(File.join(FOLDER, "made-up.rbsight"))
MadeUp.save(File.join(FOLDER, "coarse.rbsight"), timeline_grain_ns: 400_000)
MadeUp.save(File.join(FOLDER, "starved.rbsight"), wait: "cpu_wait")
MadeUp.save_with_two_routes(File.join(FOLDER, "routes.rbsight"))
MadeUp.save_with_many_callers(File.join(FOLDER, "callers.rbsight"))
MadeUp.save_with_light_traffic(File.join(FOLDER, "quiet.rbsight"))
fixtures = Dir[File.expand_path("../fixtures/*.rbsight", __dir__)].each { FileUtils.cp(_1, FOLDER) }
names += %w[made-up coarse starved routes callers quiet] + fixtures.map { File.basename(_1, ".rbsight") }
names.each do |name|
  publish(name, SHOP_FILTERS.fetch(name.delete_prefix("shop-"), {}))
end

system(*Workspace::RUBY, "-I", Workspace::LIB, File.join(PROGRAMS, "viewer/requests.rb"),
       File.join(FOLDER, "requests.rbsight"), exception: true)
publish("requests", { "took=0-200000001-9000000000" => { slower_than: "200ms" } })

[*MODES, "calls"].each_with_index do |mode, index|
  seed = Integer(ENV.fetch("VIEWER_SEED", "1")) + index
  SeededProfile.new(mode, seed).save(file = File.join(FOLDER, "seeded-#{mode}.rbsight"))
  publish("seeded-#{mode}")
  cases = FilterCases.new(Rbsight::Profile.load(file), seed).take(%w[sample calls].include?(mode) ? 100 : 40)
  File.write(File.join(FOLDER, "seeded-#{mode}.cases"), JSON.generate(cases))
end

# Numbers that are ties, or near a change of unit, with how the terminal writes them.
units = Rbsight.const_get(:Report)::Units
numbers = [*0..2100, *(9900..10_100), *(99_900..100_100), *(999_400..999_600)].product([1, 5, 1000, 5_000_000])
cases = numbers.map { |a, b| a * b }.map do |number|
  [number, *%w[nanoseconds bytes cycles count].map { units.amount(number, _1) }, units.percent(number, 4000)]
end
File.write(File.join(FOLDER, "units.cases"), JSON.generate(cases))
