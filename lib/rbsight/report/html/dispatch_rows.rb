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

        def initialize(view, files)
          @view = view
          @files = files
          @dispatch = CallSites::Dispatch.new(view.tables, view.site_list)
          @function_ids = {}.compare_by_identity
          view.tables.functions.each_with_index { |function, id| @function_ids[function] = id }
        end

        def to_h(columns)
          { lostNs: dispatch.lost_ns, runNs: dispatch.run_ns, worthChanging: dispatch.worth_changing?,
            atBoot: dispatch.invalidations.at_boot, ways: CallSites::SiteList::WAYS,
            mostPolymorphic: CallSites::SiteList::MOST_POLYMORPHIC,
            causes: CallSites::SiteList::CAUSES, texts: pack_sites(columns),
            invalidations: dispatch.blames.map { invalidation(_1) },
            findings: dispatch.findings.first(FINDINGS).map { finding(_1) }, findingCount: dispatch.findings.size }
        end

        private

        attr_reader :view, :dispatch

        # Adds them to the columns, and gives the texts that those refer to.
        def pack_sites(columns)
          sites = PackedSites.new(view, @function_ids)
          columns.add_steps(sites.places).add(sites.columns)
          sites.texts
        end

        def invalidation(blame)
          { file: @files.id(blame.file), line: blame.line, cause: blame.cause, names: blame.names.keys.first(10),
            byContext: blame.by_context.to_a,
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
