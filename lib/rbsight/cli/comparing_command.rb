# frozen_string_literal: true

require_relative "../diff/comparison"
require_relative "../diff/summary"
require_relative "report_command"

module Rbsight
  class CLI
    # What `diff` and `compare` share: the filters, the ways to show a comparison, and the gate.
    class ComparingCommand < ReportCommand
      FORMATS = %i[text json html].freeze
      REGRESSION = 1

      private

      def define_result_flags(parser)
        flag(parser, :format, "-f", "--format FORMAT", "text, json, or html with a flame graph")
        flag(parser, :output, "-o", "--output FILE", "write here; the extension picks the format")
        flag(parser, :open, "--open", "show the flame graph in a browser")
        flag(parser, :fail_above, "--fail-above P%", "exit with 1 if the whole grew significantly,",
             "by more than this")
        flag(parser, :limit, "--limit N", OptionParser::DecimalInteger, "at most N rows in a table; 0 for all")
        parser.separator("\nWhat to compare:")
        flag(parser, :by, "--by KEY", "a row for each value of a label, or for each", "thread, state, class or gem")
        flag(parser, :whole_run, "--whole-run", "whole runs, not each request, job or test")
        define_filters(parser)
        flag(parser, :raw_times, "--raw-times", "leave the tracer's own cost in the times")
        flag(parser, :idle, "--idle", "keep idle waits")
      end

      def output = (flags[:output] unless flags[:output] == "-")
      def filters = flags.slice(:idle, *Model::Filter::KEYS)

      # Before any work is done.
      def check_result_flags
        @format = chosen_format(output)
        @threshold = share(:fail_above)
        raise ArgumentError, "--limit must be a whole number, or 0 for no limit" if flags[:limit]&.negative?

        Model::Filter.new(**filters.except(:idle))
        path = output
        path ? Recording::OutputPath.check_report(path) : check_standard_output(@format)
      end

      def chosen_format(output)
        return Recording::Suggestion.pick("format of a diff", flags[:format].downcase, FORMATS) if flags[:format]

        format = super || :text
        FORMATS.include?(format) ? format : raise(ArgumentError, "a diff is text, JSON or HTML, not #{format}")
      end

      def share(name)
        text = flags[name] or return
        number = text.b[/\A\s*\+?(\d{1,6}(?:\.\d+)?|\.\d+)\s*%?\s*\z/, 1]
        return number.to_f / 100 if number

        raise ArgumentError, "--#{name.name.tr("_", "-")} takes a percentage, such as 5%, not #{text.inspect}"
      end

      def comparison_of(before, after, **options)
        Diff::Comparison.new(Diff::Inputs.new(before, after, typed_filters), **flags.slice(:by, :whole_run), **options)
      end

      def typed_filters
        filters.except(:measure).flat_map do |key, value|
          name = "--#{key.name.delete_suffix("_name").tr("_", "-")}"
          values = value.is_a?(Hash) ? value.map { _1.join("=") } : [value]
          values.map do |one|
            one == true ? name : "#{name} #{Report::Terminal.safe(one).sub(/\A.*\s.*\z/) { "'#{_1}'" }}"
          end
        end
      end

      # Returns the exit status.
      def present(comparison, progress, outlook = nil)
        require_relative "../diff/#{@format}"
        progress.step("Comparing #{Report::Units.plural(comparison.inputs.runs.size, "profile")}")
        comparison.rows
        comparison.breakdown&.rows
        writer = Diff.const_get(@format.capitalize, false).new(comparison, limit: flags[:limit], outlook:)
        page = StringIO.new("".b).tap { writer.write(_1) }.string if output || flags[:open]
        progress.finish
        page ? save(page, output) : show(writer)
        @threshold&.then { judge(comparison, _1) } || 0
      end

      # A reader that stops early, such as `head`, must not turn a failure into a pass.
      def show(writer)
        out.sync = true
        writer.write(out)
      rescue Errno::EPIPE
        nil
      end

      def judge(comparison, threshold)
        allowed = "the #{format("%g", threshold * 100)}% of --fail-above"
        share = comparison.main.total.share
        return 0 unless share > threshold

        unless comparison.main.total.significant
          err.puts "rbsight: the total grew by more than #{allowed}, but noise could explain that"
          return 0
        end
        growth = share.finite? ? "by #{Diff::Wording.percent(share)}" : "from nothing"
        err.puts "rbsight: the whole grew #{growth}, which is more than #{allowed}"
        REGRESSION
      end
    end
  end
end
