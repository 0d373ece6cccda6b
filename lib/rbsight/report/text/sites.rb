# frozen_string_literal: true

require_relative "../../call_sites/dispatch"
require_relative "../advice"
require_relative "sampled_sites"
require_relative "base"

module Rbsight
  module Report
    module Text
      # Whether dispatch matters in this program, and where.
      class Sites < Base
        FINDINGS = 8
        OVERFLOWING = 5
        STACK_FRAMES = 4
        STATES = %w[monomorphic polymorphic megamorphic uncalled not_observable].freeze
        CLASS_COUNTS = { "1" => 1..1, "2" => 2..2, "3" => 3..3, "4" => 4..4, "5" => 5..5, "6-8" => 6..8,
                         "9+" => (9..) }.freeze
        INDENT = "   "

        def write(io)
          return SampledSites.new(view).write(io) if tables.native?
          raise Error, "the sites report needs a profile recorded with --mode sites or --native" unless tables.sites?

          super
        end

        private

        def empty? = tables.sites.empty? && tables.invalidations.empty?
        def dispatch = @dispatch ||= CallSites::Dispatch.new(tables, view.site_list)
        def of_run(time) = Units.percent([time, dispatch.run_ns].min, dispatch.run_ns)

        def write_body
          write_verdict
          write_findings
          terminal.line
          write_totals
          write_what_if
        end

        def write_verdict
          opening = dispatch.worth_changing? ? "Misses" : "Dispatch is not worth changing: misses"
          terminal.paragraph("#{opening} and invalidations lose an estimated #{Units.duration(dispatch.lost_ns)}, " \
                             "#{of_run(dispatch.lost_ns)} of a run that would take about " \
                             "#{Units.duration(dispatch.run_ns)} unprofiled.", :bold)
        end

        def write_totals
          counts = view.site_list.to_a.reject { _1.row.via }.map(&:state).tally
          states = STATES.filter_map { "#{Units.count(counts[_1])} #{_1.tr("_", " ")}" if counts[_1] }
          terminal.paragraph("#{Units.plural(counts.values.sum, "site")}: #{states.join(", ")}.") if states.any?
          write_hit_rate
          terminal.paragraph("Invalidations: #{Units.count(dispatch.blames.sum(&:times))} while running; " \
                             "#{Units.plural(dispatch.invalidations.at_boot, "one-off definition")} at boot left out.")
        end

        def write_hit_rate
          return if dispatch.calls.zero?

          terminal.paragraph("Hit rate: #{rate(dispatch.calls - dispatch.misses)} of " \
                             "#{Units.plural(dispatch.calls, "call")} (operators and calls from C aside).")
          classes = view.site_list.to_a.reject { _1.row.via }.map(&:classes)
          bars = CLASS_COUNTS.map { |label, range| "#{label}: #{Units.count(classes.count { range.cover?(_1) })}" }
          terminal.paragraph("Sites by number of classes: #{bars.join("  ")}")
        end

        # Rounded down, so that a few misses never read as 100%.
        def rate(hits) = format("%.2f%%", (hits * 10_000 / dispatch.calls) / 100.0)

        def write_findings
          least = dispatch.run_ns * (view.min_percent || 0) / 100
          shown = view.limited(dispatch.findings.select { _1.lost_ns >= least }, self.class::FINDINGS)
          shown.each.with_index(1) { |finding, rank| write_finding(finding, rank) }
          rest = dispatch.findings.size - shown.size
          terminal.line if rest.positive?
          note("… #{Units.plural(rest, "smaller finding")} (report --limit 0 shows all)") if rest.positive?
        end

        def write_finding(finding, rank)
          advice = Advice.new(finding)
          terminal.line
          terminal.paragraph("#{rank}. #{Units.duration(finding.lost_ns)} (#{of_run(finding.lost_ns)})  " \
                             "#{location(finding.file, finding.line)}", :bold)
          write_source(finding.file, finding.line)
          terminal.paragraph(advice.cause, indent: INDENT)
          write_stack(finding) if finding.kind == :invalidation
          terminal.paragraph("Remedy: #{advice.remedy}", :green, indent: INDENT)
        end

        def location(file, line) = "#{Model::SourcePath.short(file.to_s)}:#{line}"

        def write_source(file, line)
          text = view.site_list.source(file, line) or return
          fitted = Terminal.fit("#{INDENT}| #{Terminal.safe(text)}", terminal.width, keep: :start)
          terminal.line(terminal.paint(fitted, :dim))
        end

        def write_stack(finding)
          frames = finding.subject.stack.map do |function, line|
            [function.name, *(location(function.file, line) if function.file)].join(" ")
          end
          shown = frames.first(STACK_FRAMES) + (frames.size > STACK_FRAMES ? ["…"] : [])
          terminal.paragraph("Stack: #{shown.join(" < ")}", :dim, indent: INDENT)
        end

        def write_what_if
          return if dispatch.calls.zero?

          rates = CallSites::Dispatch::CACHE_SIZES.map { "#{_1}: #{rate(dispatch.hits_with(_1))}" }
          terminal.line
          terminal.paragraph("What if each cache had more entries? Hit rate with #{rates.join("  ")}")
          write_overflowing(dispatch.past_yjit_chain)
        end

        def write_overflowing(sites)
          saw_more = sites.empty? ? "no site saw more." : "#{Units.plural(sites.size, "site")} saw more:"
          terminal.paragraph("YJIT chains #{dispatch.yjit_chain} classes at a site; #{saw_more}")
          return if sites.empty?

          table = Table.new(terminal, %w[calls classes], "site")
          view.limited(sites, OVERFLOWING).each do |site|
            classes = site.classes > CallSites::SiteList::WAYS ? "#{site.classes}+" : site.classes.to_s
            table.add([Units.count(site.calls), classes], site.name, place: location(site.file, site.line))
          end
          table.write
        end
      end
    end
  end
end
