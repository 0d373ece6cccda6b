# frozen_string_literal: true

require_relative "json_writer"

module Rbsight
  module Report
    module Export
      # The tables that all threads of a Firefox profile share: stacks, frames, functions, files and strings.
      class FirefoxTables
        # Grey marks the default. A category called "Idle" would be left out of the tool's totals.
        CATEGORIES = { other: %w[Other grey], app: %w[Application yellow], gem: %w[Gem green],
                       standard_library: ["Standard library", "purple"], core: %w[Core blue], native: %w[Native brown],
                       gc: %w[GC orange], jit: %w[JIT magenta], gvl_wait: ["Waiting for the GVL", "red"],
                       blocked: %w[Blocked transparent], label: %w[Labels blue], event: %w[Events lightblue],
                       cpu_wait: ["Waiting for a CPU", "lightred"] }.freeze
        # What a thread was doing colours its innermost frame.
        DOING = { "gvl_wait" => :gvl_wait, "blocked" => :blocked, "gc_mark" => :gc, "gc_sweep" => :gc,
                  "cpu_wait" => :cpu_wait, "jit" => :jit }.freeze

        def self.category(name) = CATEGORIES.keys.index(name) || 0
        def self.categories = CATEGORIES.values.map { |name, color| { name:, color:, subcategories: ["Other"] } }

        # The stack of each sample.
        attr_reader :sample_stacks

        def initialize(tables, sequence)
          @tables = tables
          @strings = {}
          @files = {}
          frames = with_samples(tables.stacks.fetch("frame"), sequence)
          categories = categories_of(frames, sequence)
          keys, firsts = frames.number_pairs(categories)
          moved_to, @parents, @stack_frames = with_samples(tables.parents, sequence).merge_stacks(keys)
          @sample_stacks = moved_to.take(Column.ids(sequence["stack"].size) + tables.parents.size)
          @frames = frames.take(firsts)
          @categories = categories.take(firsts)
        end

        def string(text) = @strings[text] ||= @strings.size

        # Comes after every call of #string.
        def to_h
          { stackTable: stack_table, frameTable: frame_table, funcTable: function_table,
            resourceTable: { length: 0, name: [], host: [], type: [], lib: [] },
            nativeSymbols: { length: 0, libIndex: [], address: [], name: [], functionSize: [] },
            sources: { length: @files.size, id: nulls(@files.size), filename: @files.keys.map { string(_1) } },
            stringArray: @strings.keys }
        end

        private

        attr_reader :tables

        # Each sample gets a stack of its own beside the one that it has, and the equal ones are then merged.
        def with_samples(column, sequence) = Column.join([column, column.take(sequence["stack"])])
        def nulls(count) = or_null((Column.ids(count) * 0) - 1)

        def categories_of(frames, sequence)
          usual = Column.from(tables.functions.map { FirefoxTables.category(category_of(_1)) })
          doing = Column.from(tables.contexts.map { FirefoxTables.category(DOING[_1.state] || DOING[_1.tier]) })
          special = Column.join([tables.parents * 0, doing.take(sequence["context"])])
          special.choose(special, usual.take(tables.frames.fetch("function")).take(frames))
        end

        def category_of(function)
          case function.kind
          when "native" then :native
          when "vm"
            { CallPaths::WAITING => :blocked, "(GC marking)" => :gc, "(GC sweeping)" => :gc }[function.name]
          else Model::SourcePath.origin(function.file)
          end
        end

        def or_null(ids) = JsonWriter::List.new(Rows.new(Rows.decimal_or(ids, "null"), ","), 0...ids.size)
        def stack_table = { length: @parents.size, frame: @stack_frames, prefix: or_null(@parents) }

        def frame_table
          lines = tables.frames.fetch("line").take(@frames)
          zeros = @frames * 0
          none = nulls(zeros.size)
          { length: zeros.size, func: tables.frames.fetch("function").take(@frames), category: @categories,
            line: or_null(lines.choose(lines, -1)), subcategory: zeros, address: zeros - 1,
            inlineDepth: zeros, nativeSymbol: none, innerWindowID: none, column: none }
        end

        # The tool can hide all but "JavaScript", which here is all but native code.
        def function_table
          all = tables.functions
          { length: all.size, name: all.map { string(_1.name) }, isJS: all.map { _1.kind == "ruby" },
            relevantForJS: all.map { _1.kind != "native" }, resource: all.map { -1 },
            source: all.map { (_1.file || _1.library)&.then { |file| @files[file] ||= @files.size } },
            lineNumber: all.map { _1.line&.nonzero? }, columnNumber: nulls(all.size) }
        end
      end
    end
  end
end
