# frozen_string_literal: true

require_relative "../../call_sites/dispatch"
require_relative "../advice"
require_relative "packed_sites"

module Rbsight
  module Report
    module Html
      # What the viewer shows of a sites profile. Counts stay apart by context, so that the page can filter them.
      class DispatchRows
        FINDINGS = 50
        NAMES = 20

        def initialize(view, files)
          @view = view
          @files = files
          @function_ids = {}.compare_by_identity
          # The page adds the function that hidden roots become.
          [*view.tables.functions, Model::StackFilter::GEMS].each_with_index { |one, id| @function_ids[one] ||= id }
        end

        def to_h(columns)
          own = Model::StackFilter.new(hide_gems: true).apply(view.tables)
          { ways: CallSites::SiteList::WAYS, mostPolymorphic: CallSites::SiteList::MOST_POLYMORPHIC,
            causes: CallSites::SiteList::CAUSES, texts: pack_sites(columns),
            all: estimate(CallSites::Dispatch.new(view.tables, view.site_list)),
            withoutGems: estimate(CallSites::Dispatch.new(own, CallSites::SiteList.new(own))) }
        end

        private

        attr_reader :view

        def estimate(dispatch)
          { lostNs: dispatch.lost_ns, runNs: dispatch.run_ns, worthChanging: dispatch.worth_changing?,
            atBoot: dispatch.invalidations.at_boot, invalidations: dispatch.blames.map { invalidation(_1) },
            findings: dispatch.findings.first(FINDINGS).map { finding(_1) }, findingCount: dispatch.findings.size }
        end

        # Adds them to the columns, and gives the texts that those refer to.
        def pack_sites(columns)
          sites = PackedSites.new(view, @function_ids)
          columns.add_steps(sites.places).add(sites.columns)
          sites.texts
        end

        def invalidation(blame)
          { file: @files.id(blame.file), line: blame.line, cause: blame.cause, names: blame.names.first(NAMES),
            nameCount: blame.names.size, byContext: blame.by_context.to_a,
            stack: blame.stack.first(50).map { |function, line| [@function_ids.fetch(function), line] } }
        end

        def finding(finding)
          advice = Advice.new(finding)
          { file: @files.id(finding.file), line: finding.line, lostNs: finding.lost_ns, cause: advice.cause,
            remedy: advice.remedy }
        end
      end
    end
  end
end
