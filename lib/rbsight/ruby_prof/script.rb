# frozen_string_literal: true

require_relative "until_exit"

module RubyProf
  # The profiled process of `rbsight ruby-prof`. That command has checked the settings, which come before `--`.
  class Script
    PRINTERS = { "flat" => FlatPrinter, "graph" => GraphPrinter, "graph_html" => GraphHtmlPrinter,
                 "call_tree" => CallTreePrinter, "call_stack" => CallStackPrinter, "call_info" => CallInfoPrinter,
                 "flame_graph" => FlameGraphPrinter, "dot" => DotPrinter, "multi" => MultiPrinter }.freeze

    # Leaves the script's own arguments in the array.
    def initialize(arguments)
      @pairs = arguments.shift(arguments.index("--").to_i).map { _1.split("=", 2) }
      @settings = @pairs.to_h
      @path = arguments.shift(2).last
    end

    # Returns the script to load.
    def start
      $PROGRAM_NAME = @path
      profile = prepare
      # The script may replace $stdout, or close the original.
      out = $stdout.dup
      @settings["file"] ||= Dir.pwd if printer.needs_dir?
      UntilExit.start(profile) { print(_1, out) }
      @path
    end

    private

    def printer = PRINTERS.fetch(@settings.fetch("printer", "flat"))

    def prepare
      @pairs.each do |key, value|
        require value if key == "require"
        TOPLEVEL_BINDING.eval(value, "-E") if key == "eval"
      end
      profile = Profile.new(measure_mode: @settings["mode"]&.then { RubyProf.const_get(_1) },
                            track_allocations: @settings.key?("track_allocations"),
                            exclude_common: @settings.key?("exclude_common"))
      @pairs.each { |key, value| exclude(profile, value) if key == "exclude" }
      profile
    rescue ArgumentError => e
      abort "rbsight: #{e.message}"
    end

    # By name, since the script has not defined its classes yet.
    def exclude(profile, method)
      owner, separator, name = method.partition(/[#.]/)
      owners = separator == "#" ? [owner] : ["<Class::#{owner}>", "<Module::#{owner}>"]
      owners.each { profile.__send__(:exclude_by_name, _1, [name]) }
    end

    def print(profile, out)
      options = { min_percent: @settings["min_percent"]&.to_f, sort_method: @settings.fetch("sort", "total_time") }
      file = @settings["file"]
      return printer.new(profile).print(path: file, **options) if printer.needs_dir?

      $stdout.flush unless $stdout.closed?
      return ReportFile.write(file) { printer.new(profile).print(_1, **options) } if file

      printer.new(profile).print(out, **options)
      out.close
    rescue Errno::EPIPE
      nil
    rescue SystemCallError => e
      abort "rbsight: cannot write the report: #{e.message}"
    end
  end
  private_constant :Script
end
