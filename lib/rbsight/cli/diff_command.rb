# frozen_string_literal: true

require_relative "report_command"

module Rbsight
  class CLI
    # rbsight diff. It shares the filters of `report`, and its ways of saving and opening the result.
    class DiffCommand < ReportCommand
      BANNER = <<~TEXT
        Usage: rbsight diff BEFORE AFTER [-f FORMAT] [-o FILE] [filters]
               rbsight diff --before FILE... --after FILE...

        Says what changed between profiles, and whether by more than noise.

            rbsight diff old.rbsight new.rbsight --open
            rbsight diff --before old-*.rbsight --after new-*.rbsight --fail-above 5%
      TEXT
      FORMATS = %i[text json html].freeze
      REGRESSION = 1

      private

      def define_flags(parser)
        @files = { before: [], after: [], plain: [] }
        @side = :plain
        %i[before after].each do |side|
          parser.on("--#{side} FILE...", "repeated runs #{side} the change") { @files.fetch(@side = side) << _1 }
        end
        flag(parser, :format, "-f", "--format FORMAT", "text, json, or html with a flame graph")
        flag(parser, :output, "-o", "--output FILE", "write here; the extension picks the format")
        flag(parser, :open, "--open", "show the flame graph in a browser")
        flag(parser, :fail_above, "--fail-above P%", "exit with 1 if the whole grew by more than", "this, beyond noise")
        flag(parser, :drift, "--drift P%", "how much the machine's speed may differ", "between runs (default: 120%)")
        flag(parser, :limit, "--limit N", OptionParser::DecimalInteger, "at most N rows in a table; 0 for all")
        parser.separator("\nWhat to compare:")
        flag(parser, :measure, "--measure WHAT", "of memory: bytes, allocations,", "retained_bytes or retained_objects")
        define_filters(parser)
        flag(parser, :raw_times, "--raw-times", "leave the tracer's own cost in the times")
        flag(parser, :idle, "--idle", "keep idle threads")
      end

      # A file belongs to the last --before or --after that precedes it.
      def parse(parser, arguments) = parser.order(arguments) { @files.fetch(@side) << _1 }

      def call(after_dashes)
        @files.fetch(@side).concat(after_dashes)
        sides = sides_of
        output = flags[:output] unless flags[:output] == "-"
        format = chosen_format(output)
        threshold, drift = %i[fail_above drift].map { share(_1) }
        check_flags(format, output, sides.flatten)
        comparison, text = compare(sides, format, drift, output || flags[:open])
        text ? save(text, output) : show(comparison, format)
        threshold ? judge(comparison, threshold) : 0
      end

      def sides_of
        before = @files.fetch(:before)
        after = @files.fetch(:after)
        plain = @files.fetch(:plain)
        return plain.map { [_1] } if plain.size == 2 && before.empty? && after.empty?
        return [before, after] if plain.empty? && before.any? && after.any?

        raise ArgumentError, "diff needs two profiles, BEFORE and AFTER, or --before FILE... --after FILE..."
      end

      def chosen_format(output)
        return Suggestion.pick("format of a diff", flags[:format], FORMATS) if flags[:format]

        format = super || :text
        FORMATS.include?(format) ? format : raise(ArgumentError, "a diff is text, JSON or HTML, not #{format}")
      end

      def share(name)
        text = flags[name] or return
        return text.to_f / 100 if text.b.match?(/\A\d{1,6}(\.\d+)?%?\z/)

        raise ArgumentError, "--#{name.name.tr("_", "-")} takes a percentage, such as 5%, not #{text.inspect}"
      end

      def check_flags(format, output, paths)
        raise ArgumentError, "--limit must be a whole number, or 0 for no limit" if flags[:limit]&.negative?

        output ? check_output(output, paths) : check_standard_output(format)
      end

      # [the comparison, and its report if that is to be saved]
      def compare(sides, format, drift, saved)
        require_relative "../diff/comparison"
        require_relative "../diff/#{format}"
        Progress.show(err) do |progress|
          loaded = sides.map { |paths| paths.map { input(_1, progress) } }
          progress.step("Comparing #{Units.plural(sides.sum(&:size), "profile")}")
          inputs = Diff::Inputs.new(loaded.first, loaded.last, **flags.slice(:idle, *Filter::KEYS))
          comparison = Diff::Comparison.new(inputs, drift:).tap(&:rows)
          [comparison, (StringIO.new("".b).tap { writer(comparison, format).write(_1) }.string if saved)]
        end
      end

      def input(path, progress)
        progress.step("Reading #{path}")
        Diff::Inputs::Input.new(Terminal.safe(path), Profile.load(path).__send__(:tables))
      end

      def writer(comparison, format) = Diff.const_get(format.capitalize, false).new(comparison, limit: flags[:limit])

      # A reader that stops early, such as `head`, must not turn a failure into a pass.
      def show(comparison, format)
        out.sync = true
        writer(comparison, format).write(out)
      rescue Errno::EPIPE
        nil
      end

      def judge(comparison, threshold)
        allowed = "the #{flags[:fail_above].delete_suffix("%")}% of --fail-above"
        if comparison.established > threshold
          growth = comparison.established.finite? ? format("by %.1f%%", comparison.established * 100) : "from nothing"
          err.puts "rbsight: the whole grew #{growth}, which is more than #{allowed}"
          return REGRESSION
        end
        total = comparison.main.total
        undecided = total.change > total.before * threshold
        err.puts "rbsight: the total grew by more than #{allowed}, but noise could explain that" if undecided
        0
      end
    end
  end
end
