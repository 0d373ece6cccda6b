# frozen_string_literal: true

require_relative "command"

module Rbsight
  class CLI
    # rbsight merge
    class MergeCommand < Command
      BANNER = <<~TEXT
        Usage: rbsight merge -o FILE FILE...

        Joins profiles of the same mode and measure. Their processes stay apart, so
        `report --process` still works.

            rbsight merge -o all.rbsight profile.rbsight profile.*.rbsight
            rbsight merge -o today.rbsight profiles/period-*
      TEXT

      private

      def define_flags(parser) = flag(parser, :output, "-o", "--output FILE", "where to save the result")

      def call(paths)
        output = flags.fetch(:output) { raise ArgumentError, "merge needs -o FILE" }
        Recording::OutputPath.check(output)
        replace(output, load_all(paths))
        err.puts "Merged #{Report::Units.plural(paths.size, "profile")} into #{Report::Terminal.safe(output)}."
        0
      end
    end
  end
end
