# frozen_string_literal: true

require_relative "../../call_sites/dispatch"
require_relative "../advice"

module Rbsight
  module Report
    module Json
      # The JSON fields that only a sites profile has.
      class Sites
        def initialize(view)
          @view = view
          @dispatch = CallSites::Dispatch.new(view.tables, view.site_list)
        end

        def to_h
          sites = view.pruned? ? view.limited(view.sites.sort_by { [-_1.misses, -_1.calls] }) : view.sites
          { dispatch: totals, sites: sites.map { site(_1) }, shapes: dispatch.shapes.map { shapes(_1) },
            invalidations: view.limited(dispatch.blames).map { invalidation(_1) },
            findings: view.limited(dispatch.findings).map { finding(_1) } }
        end

        private

        attr_reader :view, :dispatch

        def totals
          { calls: dispatch.calls, misses: dispatch.misses, lost_ns: dispatch.lost_ns, unprofiled_ns: dispatch.run_ns,
            hits_by_cache_size: CallSites::Dispatch::CACHE_SIZES.to_h { [_1, dispatch.hits_with(_1)] },
            yjit_chain: dispatch.yjit_chain, boot_invalidations: dispatch.invalidations.at_boot }
        end

        def site(site)
          receivers = site.receivers.map { { class: _1.class_name, **_1.to_h.except(:class_name) } }
          { file: site.file, line: site.line, method: site.name, within: site.function.name, calls: site.calls,
            misses: site.misses, cause: site.cause, kind: site.kind, state: site.state, classes: site.classes,
            called_from_c: !site.row.via.nil?, receivers: receivers }
        end

        def invalidation(blame)
          stack = blame.stack.map do |function, line|
            { name: function.name, file: function.file, line: (line if function.file) }
          end
          { file: blame.file, line: blame.line, cause: blame.cause, name: blame.name, count: blame.times,
            names: blame.names, stack: stack }
        end

        def shapes(row)
          function = view.tables.functions[row.function]
          { file: function.file, line: row.line, method: function.name, class: row.class_name,
            **row.to_h.slice(:shapes, :changes, :too_complex) }
        end

        def finding(finding)
          advice = Advice.new(finding)
          { **finding.to_h.slice(:kind, :file, :line, :lost_ns), cause: advice.cause, remedy: advice.remedy }
        end
      end
    end
  end
end
