# frozen_string_literal: true

require "optparse"
require_relative "../recording/old_profile"
require_relative "../profile"
require_relative "../profile/debug_info"
require_relative "../report/formats"

module Rbsight
  class CLI
    # What the commands share. A subclass has a BANNER, and defines #define_flags and #call.
    class Command
      DEFAULT_PROFILE = "profile.rbsight"

      def initialize(out, err)
        @out = out
        @err = err
        @flags = {}
      end

      def run(arguments) = call(operands(arguments))

      def option_parser
        parser = OptionParser.new("#{self.class::BANNER}\n", 26, "  ")
        parser.base.long.clear # OptionParser's own --version and completions call exit
        define_flags(parser)
        parser.on("-h", "--help", "show this help") { throw :exit, out.puts(parser.help) || 0 }
      end

      private

      attr_reader :out, :err, :flags

      def operands(arguments)
        parser = option_parser
        parse(parser, arguments)
      rescue OptionParser::InvalidOption => e
        raise ArgumentError, Recording::Suggestion.unknown("flag", e.args.first.sub(/=.*/m, ""), long_flags(parser))
      rescue OptionParser::ParseError => e
        raise ArgumentError, "#{e.reason}: #{e.args.join(" ")}"
      end

      def parse(parser, arguments) = parser.permute(arguments)
      def long_flags(parser) = parser.top.list.flat_map { _1.respond_to?(:long) ? _1.long : [] }

      # Defines a flag whose value goes into `flags[key]`.
      def flag(parser, key, *definition) = parser.on(*definition) { flags[key] = _1 }

      def load_all(paths) = resolve(Profile.merge(paths.map { Profile.load(_1) }))

      # With the files and lines of its C functions. The same profile if there are none to add.
      def resolve(profile)
        tables = profile.tables
        Model::DebugInfo.resolve(tables).then { _1.equal?(tables) ? profile : Profile.from_tables(_1) }
      end

      def replace(output, profile)
        Native.hold_signals do
          Recording::OldProfile.keep(output)
          profile.save(output)
        end
      end
    end
  end
end
