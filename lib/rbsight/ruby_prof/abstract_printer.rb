# frozen_string_literal: true

require_relative "../report/terminal"

module Rbsight
  module ::RubyProf
    # What the printers share. A text printer writes a header, the methods and a footer for each thread.
    class AbstractPrinter
      FIGURES = %i[total_time self_time wait_time children_time called].freeze
      private_constant :FIGURES

      def self.needs_dir? = false

      attr_reader :min_percent, :max_percent, :filter_by, :sort_method

      def initialize(result)
        @result = result
      end

      def print(output = $stdout, **options)
        @output = output
        choose(**options)
        print_threads
        nil
      end

      def print_threads = @result.threads.each { print_thread(_1) }

      def print_thread(thread)
        print_header(thread)
        print_methods(thread)
        print_footer(thread)
      end

      def print_header(thread)
        @output << "Measure Mode: #{@result.measure_mode_string}\n#{ids(thread)}#{total_line(thread)}\n" \
                   "Sort by: #{sort_method}\n\n"
        print_column_headers
      end

      def print_column_headers = nil
      def print_footer(_thread) = @output << "\n* recursively called methods\n\n"
      def method_location(method) = ("#{method.source_file}:#{method.line}" if method.source_file)
      def method_href(thread, method) = "#{method.full_name.gsub(/[^\w:]/, "_")}_#{thread.fiber_id}"
      def time_format = "%A, %B %-d at %l:%M:%S %p (%Z)"

      private

      def usual_figure = :total_time

      # Printers ignore each other's options, as MultiPrinter hands all of them to each.
      def choose(min_percent: nil, max_percent: nil, filter_by: nil, sort_method: usual_figure, max_depth: nil,
                 **options)
        @min_percent = percentage(:min_percent, min_percent || 0)
        @max_percent = percentage(:max_percent, max_percent || 100)
        @filter_by = Recording::Suggestion.pick("filter_by", filter_by || usual_figure, FIGURES)
        @sort_method = Recording::Suggestion.pick("sort_method", sort_method || :total_time, FIGURES)
        unless max_depth.nil? || (max_depth.is_a?(Integer) && max_depth >= 0)
          raise ArgumentError, "max_depth must be a whole number, not #{max_depth.inspect}"
        end

        @max_depth = max_depth
        @options = options
      end

      def percentage(name, value)
        return value if value.is_a?(Numeric) && value.between?(0, 100)

        raise ArgumentError, "#{name} must be from 0 to 100, not #{value.inspect}"
      end

      def ids(thread) = "Thread ID: #{thread.id || "several"}\nFiber ID: #{thread.fiber_id || "unknown"}\n"
      def total_line(thread) = "Total Time: #{thread.total_time}"
      def percent(part, thread) = thread.total_time.zero? ? 0.0 : [part * 100.0 / thread.total_time, 100.0].min
      def name(method) = Report::Terminal.safe(method.full_name)
      def marked_name(method) = "#{method.recursive? ? "*" : " "}#{name(method).ljust(30)} #{place(method)}".rstrip
      def place(method) = Report::Terminal.safe(method_location(method).to_s)

      def chosen_methods(thread)
        shares = min_percent..max_percent
        methods = thread.methods.select { shares.cover?(percent(_1.public_send(filter_by), thread)) }
        methods.sort_by.with_index { |method, index| [-method.public_send(sort_method), index] }
      end
    end
  end
end
