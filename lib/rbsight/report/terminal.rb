# frozen_string_literal: true

require_relative "output"

module Rbsight
  module Report
    # Writes lines of text: fitted and coloured on a terminal, whole and plain anywhere else.
    class Terminal
      STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 }.freeze
      # Control codes, line separators, and the marks that reorder text.
      UNSAFE = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/
      WIDE = /[\u1100-\u115F\u2E80-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFF00-\uFF60\u{1F300}-\u{1FAFF}\u{20000}-\u{3FFFD}]/

      class << self
        # Under LANG=C, arguments and paths are bytes that are marked as ASCII or binary.
        def utf8(text)
          unmarked = [Encoding::UTF_8, Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
          if unmarked
            text.dup.force_encoding(Encoding::UTF_8).scrub
          else
            text.encode("UTF-8", invalid: :replace,
                                 undef: :replace)
          end
        end

        def safe(text) = text.dup.force_encoding(Encoding::UTF_8).scrub.gsub(UNSAFE) { _1.dump[1...-1] }
        def width_of(text) = text.ascii_only? ? text.size : text.size + text.scan(WIDE).size - text.scan(/\p{Mn}/).size

        # The end of a name or path says the most, so the start is cut unless `keep` is :start.
        def fit(text, room, keep: :end)
          return text if room.nil? || width_of(text) <= room

          used = 1
          kept = (keep == :end ? text.chars.reverse : text.chars).take_while { (used += width_of(_1)) <= room }
          keep == :end ? "…#{kept.reverse.join}" : "#{kept.join}…"
        end
      end

      # nil where lines may be of any length.
      attr_reader :width

      def initialize(io, env = ENV)
        @io = io
        tty = io.respond_to?(:tty?) && io.tty?
        @colour = tty && env.fetch("NO_COLOR", "").empty? && env["TERM"] != "dumb"
        @width = [env["COLUMNS"].to_i, *(tty ? [window_size.last, 80] : [])].find(&:positive?)
      end

      def height = window_size.first.nonzero? || 24

      def paint(text, style) = @colour && style && !text.empty? ? "\e[#{STYLES.fetch(style)}m#{text}\e[0m" : text

      # For text that is already safe and fitted.
      def line(text = "") = Output.text(@io, "#{text.rstrip}\n")

      def paragraph(text, style = nil, indent: "")
        text = Terminal.safe(text)
        room = width && [width - indent.size, 1].max
        lines = room ? text.scan(/\S.{0,#{room - 1}}(?=\s|\z)|\S{1,#{room}}/) : [text]
        lines.each { line(indent + paint(_1, style)) }
      end

      private

      def window_size
        require "io/console"
        @io.winsize
      rescue LoadError, SystemCallError, NoMethodError
        [0, 0]
      end
    end
  end
end
