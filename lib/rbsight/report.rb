# frozen_string_literal: true

require_relative "profile/filter"
require_relative "report/view"
require_relative "report/flat"
require_relative "report/graph"
require_relative "report/tree"
require_relative "report/annotate"
require_relative "report/breakdown"
require_relative "report/sites"
require_relative "report/site_search"
require_relative "report/json"

module Rbsight
  # The report formats. Each is made from a View, and writes itself to an IO.
  module Report
    FORMATS = { flat: Flat, graph: Graph, tree: Tree, annotate: Annotate, sites: Sites, json: Json }.freeze
    EXTENSIONS = { ".json" => :json }.freeze

    class << self
      def write(tables, format, io, **options)
        report = FORMATS.fetch(format ? named(format) : usual_format(tables))
        report = Breakdown if options[:by] && report < Text
        report = SiteSearch if options.values_at(:target, :uncalled).any? && report < Text
        report.new(View.new(tables, **report::DEFAULTS, **options.compact)).write(io)
      end

      def usual_format(tables) = tables.mode == :sites ? :sites : :flat
      def named(format) = Suggestion.pick("format", format.to_s.tr("_", "-"), FORMATS.keys)
    end
  end
  private_constant :Report
end
