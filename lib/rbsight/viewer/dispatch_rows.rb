# frozen_string_literal: true

require_relative "../analysis/dispatch"
require_relative "../report/advice"

module Rbsight
  module Viewer
    # What the viewer shows of a sites profile. Counts stay apart by context, so that the page can filter them.
    class DispatchRows
      FINDINGS = 50

      def initialize(view, files)
        @view = view
        @files = files
        @dispatch = Dispatch.new(view.tables, view.site_list)
        @function_ids = {}.compare_by_identity
        view.tables.functions.each_with_index { |function, id| @function_ids[function] = id }
      end

      def to_h
        { lostNs: dispatch.lost_ns, runNs: dispatch.run_ns, worthChanging: dispatch.worth_changing?,
          atBoot: dispatch.invalidations.at_boot, ways: SiteList::WAYS, mostPolymorphic: SiteList::MOST_POLYMORPHIC,
          causes: SiteList::CAUSES, sites: sites, invalidations: dispatch.blames.map { invalidation(_1) },
          findings: dispatch.findings.first(FINDINGS).map { finding(_1) }, findingCount: dispatch.findings.size }
      end

      private

      attr_reader :view, :dispatch

      def sites
        parts = parts_by_place
        view.sites.map do |site|
          { fn: @function_ids.fetch(site.function), line: site.line, name: site.name, kind: site.kind,
            via: site.row.via, state: site.state, parts: parts.fetch(place(site), []) }.compact
        end
      end

      def place(site) = [site.file, site.line, site.row.node_id, site.row.via, site.name]

      def parts_by_place
        view.tables.sites.group_by(&:context).each_with_object({}) do |(context, rows), parts|
          SiteList.new(view.tables.with(sites: rows)).to_a.each do |site|
            (parts[place(site)] ||= []) << part(context, site)
          end
        end
      end

      def part(context, site)
        receivers = site.receivers.map { [_1.class_name, _1.singleton, _1.target, _1.calls] }
        { context:, calls: site.calls, misses: site.misses_by_cause, classes: site.classes, receivers: }
      end

      def invalidation(blame)
        { file: @files.id(blame.file), line: blame.line, cause: blame.cause, names: blame.names.keys.first(10),
          byContext: blame.by_context.to_a,
          stack: blame.stack.first(50).map { |function, line| [@function_ids.fetch(function), line] } }
      end

      def finding(finding)
        advice = Report::Advice.new(finding)
        { file: @files.id(finding.file), line: finding.line, lostNs: finding.lost_ns, cause: advice.cause,
          remedy: advice.remedy }
      end
    end
  end
end
