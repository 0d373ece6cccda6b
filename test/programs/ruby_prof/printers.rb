require_relative "shop"
require "stringio"
require "tmpdir"

# Allocations are the same in each run, and no two methods here have as many.
class Maker
  def few = [[]]
  def many = [[], [], [], [], []]
  def all = [few, many, many]
end

maker = Maker.new
maker.all
result = RubyProf::Profile.profile(measure_mode: RubyProf::ALLOCATIONS) { maker.all; "a".dup; [] }
table = ->(text) { text.lines.take_while { _1 != "* recursively called methods\n" }.grep_v(/ ID: |String#|Kernel#/).map(&:rstrip) }
[[:FlatPrinter, { sort_method: :total_time }], [:FlatPrinter, { min_percent: 20 }],
 [:FlatPrinter, { sort_method: nil }],
 [:FlatPrinter, { min_percent: 30, max_percent: 90, filter_by: :total_time }],
 [:GraphPrinter, {}], [:GraphPrinter, { min_percent: 50 }],
 [:CallInfoPrinter, {}], [:CallInfoPrinter, { max_depth: 1 }]].each do |printer, options|
  output = StringIO.new
  RubyProf.const_get(printer).new(result).print(output, **options)
  puts table.call(output.string.gsub("#{__dir__}/", ""))
end

%i[GraphHtmlPrinter CallStackPrinter FlameGraphPrinter DotPrinter].each do |printer|
  output = StringIO.new
  RubyProf.const_get(printer).new(result).print(output, min_percent: 1)
  p [printer, RubyProf.const_get(printer).needs_dir?, output.string[/<html|digraph/]]
end

files = ->(&block) { Dir.mktmpdir { block.call(_1); p Dir.children(_1).map { |name| name.sub($$.to_s, "PID") }.sort } }
files.call { RubyProf::CallTreePrinter.new(result).print(path: _1) }
files.call { RubyProf::MultiPrinter.new(result).print(path: _1) }
files.call { RubyProf::MultiPrinter.new(result, %i[flat tree call_tree dot]).print(path: _1, profile: "x", min_percent: 2) }

module Rack
  Request = Struct.new(:env) { def path = env["PATH_INFO"] }
end
files.call do |folder|
  app = Rack::RubyProf.new(->(_) { [200, {}, [CART.price.to_s]] }, path: folder)
  %w[/ /carts/1 /assets/a /b.css].each { p app.call("PATH_INFO" => _1) }
end
files.call do |folder|
  app = Rack::RubyProf.new(->(_) { CART.price }, path: folder, only_paths: [/a/], request_thread_only: true,
                           printers: { RubyProf::FlatPrinter => -> { "made.txt" } })
  %w[/a /b].each { app.call("PATH_INFO" => _1) }
end
