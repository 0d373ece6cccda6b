# frozen_string_literal: true

require_relative "source_path"

module Rbsight
  module Model
    # Names for the code that Ruby names badly: templates, and what stands outside any method.
    module Names
      # Action View's methods end in a hash and an object id, and Tilt's in a thread's id.
      COMPILED = /[#.](?:_\w*__\d+_\d+|__tilt_\d+)\z/
      TEMPLATE = /\.(?:r?erb|erubi|erubis|rhtml|haml|slim|j?builder|rabl|arb)\z/
      # A template's name leaves out where the project is, which changes with each deployment.
      FOLDERS = [%r{.*(?:\A|/)(app/(?:views|components)/.+)}, %r{.*(?:\A|/)((?:views|templates?)/.+)}].freeze
      GEM_VERSION = %r{-\d[^/]*(?=/)}
      BLOCK = "block in "
      UNNAMED = /\A(?:(?:block|eval|rescue|ensure) in )*(?:<top \(required\)>|<compiled>|<main>|singleton class)\z/

      class << self
        # Each template goes by its path, and is one function however often and wherever it was compiled.
        def of_templates(tables)
          functions = tables.functions.map { template?(_1) ? renamed(_1, template_name(_1.name, _1.file)) : _1 }
          return tables if functions == tables.functions

          events = tables.events.map { event(_1) }
          unite(tables.with(functions:, events:))
        end

        # For the formats that show a name alone. A script's own <main> needs no file, but Bootsnap gives every file
        # one.
        def with_files(tables)
          scripts = tables.functions.select { _1.name.end_with?("<main>") }.uniq(&:file)
          tables.with(functions: tables.functions.map do |function|
            scripts.one? && function.name.end_with?("<main>") ? function : renamed(function, label(function))
          end)
        end

        def needs_file?(name) = UNNAMED.match?(name)

        # The name, with its file if it says nothing without that.
        def label(function)
          file = function.file
          file && needs_file?(function.name) ? "#{function.name} #{SourcePath.short(file)}" : function.name
        end

        private

        # A method that a template defines starts further down, and keeps its name.
        def template?(function)
          return false unless function.kind == "ruby" && function.file
          return true if COMPILED.match?(function.name)

          TEMPLATE.match?(function.file) && (function.line.to_i <= 1 || function.name.start_with?(BLOCK, "eval in "))
        end

        def template_name(name, file) = "#{BLOCK if name.start_with?(BLOCK)}#{template_path(file.to_s)}"

        def template_path(file)
          return SourcePath.short(file).sub(GEM_VERSION, "") unless SourcePath.origin(file) == :app

          FOLDERS.filter_map { file[_1, 1] }.first || (File.absolute_path?(file) ? File.basename(file) : file)
        end

        def renamed(function, name) = name == function.name ? function : function.dup.tap { _1.name = name }.freeze

        def event(row)
          within = row.within
          return row unless within && (COMPILED.match?(within) || TEMPLATE.match?(row.file.to_s))

          row.dup.tap { _1.within = template_name(within, row.file) }.freeze
        end

        # Ids stay as they are, and nothing refers to the later of two equal functions.
        def unite(tables)
          firsts = {}
          ids = Column.from(tables.functions.each_with_index.map { |function, id| firsts[function] ||= id })
          tables = tables.remap("function", ids)
          frames = tables.frames.merge("function" => ids.take(tables.frames.fetch("function")))
          tables.with(sources: tables.sources.uniq, frames:)
        end
      end
    end
  end
end
