# frozen_string_literal: true

require_relative "../../analysis/listings"
require_relative "../../profile/source_path"

module Rbsight
  module Report
    module Html
      # The files that a page mentions, each with as much of its text as the profile holds.
      class SourceFiles
        def initialize
          @ids = {}
          @excerpts = {}
        end

        # -1 for no file.
        def id(path) = path ? @ids[path] ||= @ids.size : -1

        def add_text(path, excerpt) = (@excerpts[path] ||= []) << excerpt

        def to_a
          @ids.keys.map { { path: _1, short: Model::SourcePath.short(_1), runs: runs(@excerpts.fetch(_1, [])) } }
        end

        private

        # [first line, text] for each unbroken stretch.
        def runs(excerpts)
          known = Analysis::Listings.text_of(excerpts)
          known.keys.sort.slice_when { |before, number| number > before + 1 }
               .map { |numbers| [numbers.first, numbers.map { known[_1] }.join("\n")] }
        end
      end
    end
  end
end
