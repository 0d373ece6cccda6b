# frozen_string_literal: true

require_relative "../profile/source_path"

module Rbsight
  module Analysis
    # The gem or the line to which each measurement belongs: that of its innermost frame with Ruby source.
    class Places
      KEYS = %w[gem line].freeze
      APP = "(app)"
      # RubyGems, Bundler, Bootsnap and Zeitwerk wrap `require`, but what it costs is due to the code that calls it.
      REQUIRE = /\bKernel[#.]require\z/
      ARCHITECTURE = %r{\A\w+-(?:linux|darwin|mingw|mswin|\w+bsd)[^/]*/}

      # Without its version, so that profiles from before and after an upgrade can be compared.
      def self.gem_of(file)
        case Model::SourcePath.origin(file)
        when :gem then Model::SourcePath.short(file)[%r{\A[^/]*}].to_s.sub(/-(?:\d+\.[^-]*(?:-.*)?|\d+|\h{12})\z/, "")
        when :standard_library
          "#{Model::SourcePath.short(file).sub(ARCHITECTURE, "")[%r{\A[^/.]*}]} (standard library)"
        else APP
        end
      end

      # The first is nil, for what ran outside Ruby code.
      attr_reader :names

      def initialize(tables, key)
        @tables = tables
        by_frame = names_of_frames(key)
        @names = [nil, *by_frame].uniq
        ids = @names.each_with_index.to_h
        @frame_ids = Column.from(by_frame.map { _1 ? ids.fetch(_1) : -1 })
      end

      # For each row of the measurements, an index into #names.
      def ids
        by_stack = @tables.parents.inherit(@frame_ids.take(@tables.stacks.fetch("frame")))
        Column.from([0, *names.each_index]).take(by_stack + 1).take(@tables.measurements.fetch("stack"))
      end

      private

      def names_of_frames(key)
        files = @tables.functions.filter_map(&:file).uniq
        by_file = files.to_h { [_1, key == "gem" ? Places.gem_of(_1) : Model::SourcePath.short(_1)] }
        by_function = @tables.functions.map { by_file[_1.file.to_s] unless _1.core? || REQUIRE.match?(_1.name) }
        @tables.frames.values_at("function", "line").map(&:to_a).transpose.map do |function, line|
          name = by_function[function]
          name && key == "line" ? "#{name}:#{line}" : name
        end
      end
    end
  end
end
