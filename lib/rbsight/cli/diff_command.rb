# frozen_string_literal: true

require_relative "comparing_command"

module Rbsight
  class CLI
    # rbsight diff
    class DiffCommand < ComparingCommand
      BANNER = <<~TEXT
        Usage: rbsight diff BEFORE AFTER [-f FORMAT] [-o FILE] [filters]
               rbsight diff --before FILE... --after FILE...

        Says what changed between saved profiles. To run two commands, see `rbsight compare`.

            rbsight diff old.rbsight new.rbsight --open
            rbsight diff old.rbsight new.rbsight --by route
            rbsight diff --before old-*.rbsight --after new-*.rbsight --fail-above 5%
      TEXT

      private

      def define_flags(parser)
        @files = { before: [], after: [], plain: [] }
        @side = :plain
        %i[before after].each do |side|
          parser.on("--#{side} FILE...", "repeated runs #{side} the change") { @files.fetch(@side = side) << _1 }
        end
        flag(parser, :drift, "--drift P%", "how much the machine's speed may differ",
             "between runs (default: 30% for single runs)")
        define_result_flags(parser)
        flag(parser, :measure, "--measure WHAT", "calls; or of memory: bytes, allocations,",
             "retained_bytes or retained_objects")
      end

      # A file belongs to the last --before or --after that precedes it.
      def parse(parser, arguments) = parser.order(arguments) { @files.fetch(@side) << _1 }

      def call(after_dashes)
        @files.fetch(@side).concat(after_dashes)
        sides = sides_of
        drift = share(:drift)
        check_result_flags
        Progress.show(err) do |progress|
          runs = sides.map { |paths| paths.map { read(_1, progress) } }
          present(comparison_of(runs.first, runs.last, drift:), progress)
        end
      end

      def sides_of
        before = @files.fetch(:before)
        after = @files.fetch(:after)
        plain = @files.fetch(:plain)
        return plain.map { [_1] } if plain.size == 2 && before.empty? && after.empty?
        return [before, after] if plain.empty? && before.any? && after.any?

        raise ArgumentError, "diff needs two profiles, BEFORE and AFTER, or --before FILE... --after FILE..."
      end

      def read(path, progress)
        progress.step("Reading #{path}")
        Diff::Run.new(Report::Terminal.safe(path), Profile.load(path).tables, **filters)
      end
    end
  end
end
