# frozen_string_literal: true

require "json"
require_relative "../../test_helper"

# The tests run in threads, which would otherwise load these at the same moment.
%w[profile report/formats].each { require_relative "../../../lib/rbsight/#{_1}" }
Dir[File.expand_path("../../../lib/rbsight/report/{export/*,json/document}.rb", __dir__)].each { require _1 }

# Runs each format's own tool on an export. The methods named after formats give [name, self, total] rows.
module Readers
  ENVIRONMENT = { "PATH" => ENV.fetch("READERS_PATH") { abort "Run these with `bin/rake test:exports`" },
                  "PROFILER_CLI_NO_SYMBOLICATE" => "1", "GOTOOLCHAIN" => "local", "GOROOT" => nil }.freeze
  SESSION = %w[--session check].freeze

  def export(profile, format, **options)
    path("export.#{format}").tap { |file| File.open(file, "wb") { profile.report(format, _1, **options) } }
  end

  def attempt(*command)
    workspace.run("env", *command, env: { **ENVIRONMENT, "PROFILER_CLI_SESSION_DIR" => path("s") })
  end

  # A tool must have no complaint.
  def tool(*command)
    result = assert_success(attempt(*command))
    assert_empty result.err.sub(/\Atagfocus:Interpreted.*\n/, ""), command.join(" ")
    result.out
  end

  def npm_reader(format, file) = JSON.parse(tool("node", File.join(__dir__, "read.cjs"), format.name, file))
  def go_pprof(file, *flags) = tool("go", "tool", "pprof", "-symbolize=none", *flags, file)

  def pprof(file)
    unit = go_pprof(file, "-raw")[%r{/(nanoseconds|bytes)\[dflt\]}, 1]
    top = go_pprof(file, "-top", "-nodefraction=0", "-nodecount=1000000", *("-unit=#{unit}" if unit))
    row = /^ *(\d+)(?:ns|B)? +\S+% +\S+% +(\d+)(?:ns|B)? +\S+%  /
    top.split(row).drop(1).each_slice(3).map { |own, total, name| [name.chomp, Integer(own), Integer(total)] }
  end

  def speedscope(file) = npm_reader(:speedscope, file)

  def with_firefox(file)
    loaded = attempt("profiler-cli", "load", file, *SESSION)
    loaded.err.include?("still starting") ? await_firefox : assert_success(loaded)
    yield ->(*command) { JSON.parse(tool("profiler-cli", *command, *SESSION, "--json")) }
  ensure
    attempt("profiler-cli", "stop", SESSION.last)
  end

  # The command gives its daemon half a second to start, which a busy machine overruns.
  def await_firefox
    ready = 100.times.any? { attempt("profiler-cli", "thread", "list", *SESSION).status.zero? }
    assert ready, "profiler-cli's daemon did not load the profile"
  end

  # The tool drops the weights when it joins threads, so each is asked for alone.
  def firefox(file)
    with_firefox(file) do |ask|
      threads = ask.call("thread", "list", "--limit", "0").fetch("threads").map { _1["threadHandle"] }
      rows = threads.flat_map { firefox_rows(ask.call("thread", "functions", "--limit", "0", "--thread", _1)) }
      rows.group_by(&:first).map { |name, alike| [name, *alike.transpose.drop(1).map(&:sum)] }
    end
  end

  # The plain "name" is cut at a "!", which the tool takes for the end of a library's name.
  def firefox_rows(found)
    scale = found["weightType"] == "tracing-ms" ? 1e6 : 1
    found["functions"].map do |row|
      [row["nameWithLibrary"], *row.values_at("selfSamples", "totalSamples").map { (_1 * scale).round }]
    end
  end

  def callgrind_annotate(file, *flags) = tool("callgrind_annotate", "--threshold=100", "--show-percs=no", *flags, file)

  # The tool prints FILE:NAME, and either may hold a colon: so it is given a copy whose files are all called "f".
  def callgrind(file)
    text = File.read(file, encoding: "UTF-8").gsub(/^fl=\((\d+)\) .*/, 'fl=(\1) f\1')
    event = text[/^events: (\S+)/, 1]
    own, total = %w[no yes].map do |inclusive|
      listing = callgrind_annotate(write("short", text), "--auto=no", "--inclusive=#{inclusive}", "--show=#{event}")
      listing.scan(/^ *([\d,]+|\.) +(f\d+:.*)$/).to_h { |cost, name| [name, cost.delete(",").to_i] }
    end
    total.map { |name, cost| [name.sub(/\Af\d+:/, "").sub(/:\d*\z/, ""), own.fetch(name, 0), cost] }
  end

  def folded(file)
    rows = Hash.new { |all, name| all[name] = [name.gsub("\\x3B", ";").gsub("\\x20", " "), 0, 0] }
    File.foreach(file, chomp: true, encoding: "UTF-8") do |line|
      stack, _, amount = line.rpartition(" ")
      names = stack.split(";")
      rows[names.last][1] += Integer(amount)
      names.uniq.each { rows[_1][2] += Integer(amount) }
    end
    rows.values
  end

  # The lines that Graphviz draws in each node.
  def drawn_nodes(file)
    JSON.parse(tool("dot", "-Tjson", "-Gnslimit=1", "-Gsplines=false", file)).fetch("objects", []).map do |node|
      node.fetch("_ldraw_").filter_map { _1["text"] }
    end
  end
end
