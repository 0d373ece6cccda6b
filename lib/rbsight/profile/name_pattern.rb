# frozen_string_literal: true

require_relative "../report/terminal"
require_relative "names"

module Rbsight
  module Model
    # What --focus and --ignore take: a method's name as reports print it, or else a regular expression.
    class NamePattern
      # Such a name means the same as a regular expression, and also matches the longer names that hold it.
      PLAIN = /\A[[:word:]:#. ]+\z/
      # No one means these as regular expressions, even where the profile has no such method.
      OPERATOR = /(?:[#.]\[\]=?|#[|+])\z/

      def initialize(option, given, functions)
        @functions = {}
        @regexp = given.is_a?(Regexp) ? given : compile(option, Report::Terminal.utf8(given.to_s), functions)
      end

      def match?(name) = @regexp.match?(name)
      def function?(function) = @functions.empty? ? match?(function.name) : @functions.key?(function)
      def inspect = @regexp.inspect

      private

      def compile(option, text, functions)
        printed = text.strip.squeeze(" ")
        @functions = functions.select { placed?(_1, printed) }.to_h { [_1, true] }
        return exactly(@functions.keys.map(&:name)) if @functions.any?

        names = PLAIN.match?(text) ? [] : functions.map(&:name).select { spells?(_1, printed) }
        names.empty? ? regexp(option, text, functions) : exactly(names)
      end

      # "Foo#bar  foo.rb:3", or "<top (required)> foo.rb".
      def placed?(function, printed)
        file = function.file
        return false unless file && printed.start_with?("#{function.name} ")

        "/#{file}".end_with?("/#{printed.delete_prefix("#{function.name} ").sub(/:\d+\z/, "")}")
      end

      # Whole, without its namespace, or with its start cut off to fit the terminal.
      def spells?(name, printed)
        shown = (name.match?(Report::Terminal::UNSAFE) ? Report::Terminal.safe(name) : name).squeeze(" ")
        name == printed || shown == printed || shown.end_with?("::#{printed}") ||
          (printed.start_with?("…") && shown.end_with?(printed.delete_prefix("…")))
      end

      def exactly(names) = /\A(?:block in )?#{Regexp.union(names.uniq)}\z/

      def regexp(option, text, functions)
        OPERATOR.match?(text) ? /#{Regexp.escape(text)}\z/ : Regexp.new(text)
      rescue RegexpError => e
        return Regexp.union(text) if text.match?(/\w/) && functions.any? { _1.name.include?(text) }

        raise ArgumentError, "#{option} is not a valid regular expression, nor a method's name: #{e.message}"
      end
    end
  end
end
