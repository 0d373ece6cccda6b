# frozen_string_literal: true

require "stringio"
require_relative "command"
require_relative "progress"

module Rbsight
  class CLI
    # rbsight report
    class ReportCommand < Command
      BANNER = <<~TEXT.freeze
        Usage: rbsight report [FILE...] [-f FORMAT] [-o FILE] [filters]

        Shows a profile (default: #{DEFAULT_PROFILE}); several are merged first.

            rbsight report --open
            rbsight report -f tree --focus 'Parser#parse'
            rbsight report --hide-gems --sort total
      TEXT
      OWN_FLAGS = %i[format output open].freeze
      PAGES = %i[html graph-html tree-html].freeze
      # What nobody could read on a terminal, with a file name to suggest.
      PACKED = { html: "profile.html", pprof: "profile.pb.gz" }.freeze

      private

      def define_flags(parser)
        flag(parser, :format, "-f", "--format FORMAT", *format_names)
        flag(parser, :output, "-o", "--output FILE", "write here; the extension picks the format")
        flag(parser, :open, "--open", "show the report in a browser (default: html)")
        parser.separator("\nWhat to keep:")
        define_filters(parser)
        parser.separator("\nHow to show it:")
        flag(parser, :by, "--by KEY", "a row for each value of a label, or for each",
             "thread, process, state, class, gem or line")
        flag(parser, :measure, "--measure WHAT", "of memory: bytes (default), allocations,",
             "retained_bytes or retained_objects")
        flag(parser, :sort, "--sort KEY", Report::View::SORT_KEYS.keys.join(", "))
        flag(parser, :limit, "--limit N", OptionParser::DecimalInteger, "at most N rows; 0 for all")
        flag(parser, :min_percent, "--min-percent P", Float, "leave out what is below P%")
        flag(parser, :raw_times, "--raw-times", "leave the tracer's own cost in the times")
        flag(parser, :target, "--target METHOD", "the call sites that were bound to Foo#bar")
        flag(parser, :uncalled, "--uncalled", "the project's call sites that never ran")
        flag(parser, :vm_frames, "--vm-frames", "show the VM's own frames among native frames")
        flag(parser, :idle, "--[no-]idle", "keep helper threads, joins and waits for work,",
             "as JSON and the exports do by default")
        flag(parser, :timeline, "--timeline", "add the timeline to JSON")
      end

      def format_names = Report::FORMATS.keys.join(", ").tr("_", "-").scan(/\S.{0,48}(?= |\z)/)

      def define_filters(parser)
        flag(parser, :process, "--process main|PID", String, "one process; main is the one that was started")
        flag(parser, :thread, "--thread NAME|NUMBER", "these threads; main is each process's first")
        flag(parser, :state, "--state STATE", "running, gvl_wait, cpu_wait, blocked, gc,",
             "gc_mark, gc_sweep")
        parser.on("--label KEY=VALUE", "what ran under this label, by its value, a part",
                  "of that or a regexp; may be repeated") { add_label(_1) }
        flag(parser, :slower_than, "--slower-than TIME|pNN", "the requests, jobs or tests above 200ms or p99")
        flag(parser, :from, "--from TIME", "from this moment of the recording, such as 5s")
        flag(parser, :to, "--to TIME", "up to this moment")
        flag(parser, :class_name, "--class NAME", "of memory: the objects of this class")
        flag(parser, :focus, "--focus NAME|REGEXP", "only stacks through a matching method")
        flag(parser, :ignore, "--ignore NAME|REGEXP", "no stacks through a matching method")
        flag(parser, :hide_gems, "--hide-gems", "count library code toward its caller")
      end

      def add_label(pair)
        key, value = pair.split("=", 2)
        raise ArgumentError, "--label takes KEY=VALUE, not #{pair.inspect}" unless value

        (flags[:label] ||= {})[key] = value
      end

      def call(paths)
        paths = [DEFAULT_PROFILE] if paths.empty?
        output = flags[:output] unless flags[:output] == "-"
        format = chosen_format(output)
        output ? Recording::OutputPath.check_report(output) : check_standard_output(format)
        if output || flags[:open]
          save(report(paths, format, StringIO.new("".b)).string, output)
        else
          report(paths, format, PACKED.key?(format) ? out.binmode : out)
        end
        0
      end

      def chosen_format(output)
        return Report.named(flags[:format]) if flags[:format]

        name = output.to_s.b.downcase
        endings = Report::EXTENSIONS.select { |ending, _| name.end_with?(ending) }
        endings.max_by { |ending, _| ending.size }&.last || (:html if flags[:open])
      end

      def report(paths, format, io)
        Progress.show(err) do |progress|
          profiles = paths.map do |path|
            progress.step("Reading #{path}")
            Profile.load(path)
          end
          progress.step("Merging #{Report::Units.plural(profiles.size, "profile")}")
          profile = Profile.merge(profiles)
          progress.step("Writing the report of #{Report::Units.plural(profile.node_count, "call path")}")
          profile.report(format, io.is_a?(StringIO) ? io : progress.before(io), **flags.except(*OWN_FLAGS))
        end
        io
      end

      def save(bytes, output)
        path = output || temporary_page
        Native.replace_file(path, bytes)
        return unless flags[:open]

        require_relative "browser"
        Browser.open(path)
        err.puts "Opened #{Report::Terminal.safe(path)}"
      end

      # It is left behind, as there is no telling when the browser has read it.
      def temporary_page
        require "tmpdir"
        File.join(Dir.mktmpdir("rbsight-"), "profile.html")
      end

      def check_standard_output(format)
        if flags[:open]
          raise ArgumentError, "--open needs a file, and -o - is none" if flags[:output]
          raise ArgumentError, "to --open a #{format} report, add -o FILE" unless PAGES.include?(format)
        elsif PACKED.key?(format) && out.tty?
          raise ArgumentError, "#{format} output is not for a terminal: add -o #{PACKED.fetch(format)}" \
                               "#{" or --open" if format == :html}"
        end
      end
    end
  end
end
