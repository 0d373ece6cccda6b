# frozen_string_literal: true

require_relative "invalidations"
require_relative "site_list"

module Rbsight
  module CallSites
    # What dispatch costs in a sites profile: the hit rate, and the findings with the time that each is estimated to
    # lose.
    class Dispatch
      # `subject` is a SiteList::Site, an Invalidations::Blame or a ShapeRow.
      Finding = Struct.new(:kind, :subject, :file, :line, :lost_ns)

      CACHE_SIZES = [1, 2, 3, 4, 8].freeze
      # The calibrated costs that make up each cause. A cold miss happens once, and there is nothing to be done about
      # it.
      MISS_COSTS = { "polymorphism" => %w[polymorphic_miss], "singleton" => %w[lookup_miss],
                     "invalidation" => %w[lookup_miss], "method_missing" => %w[method_missing_miss] }.freeze
      CHANGE_COSTS = { "singleton_class" => %w[singleton_class], "extend" => %w[singleton_class mixin],
                       "include" => %w[mixin], "prepend" => %w[mixin], "refinement" => %w[mixin] }.freeze
      # Fewer shapes than this are a method shared by a few classes, which is no fault.
      MANY_SHAPES = 4

      def initialize(tables, site_list)
        @tables = tables
        @site_list = site_list
      end

      def judged = @judged ||= @site_list.to_a.select(&:judged?)
      def calls = judged.sum(&:calls)
      def misses = judged.sum(&:misses)
      def hits_with(ways) = judged.sum { _1.hits_with(ways) }
      def invalidations = @invalidations ||= Invalidations.new(@tables)
      def blames = @blames ||= invalidations.to_a

      # How many classes YJIT guards for at one site (SEND_MAX_DEPTH in yjit/src/codegen.rs).
      def yjit_chain = @tables.processes.any? { _1.ruby.start_with?("3.3.") } ? 4 : 5
      def past_yjit_chain = judged.select { _1.classes > yjit_chain }.sort_by { -_1.calls }

      # What the processes would have taken unprofiled. The recorder is never taken to be more than nine tenths of it.
      def run_ns = @tables.processes.sum { [_1.duration_ns - _1.details.fetch("cost_ns", 0), _1.duration_ns / 10].max }
      def lost_ns = findings.sum(&:lost_ns)
      def worth_changing? = lost_ns * 100 >= run_ns && lost_ns.positive?

      def findings
        @findings ||= [*site_findings, *invalidation_findings, *shape_findings]
                      .sort_by { [-_1.lost_ns, _1.file.to_s, _1.line] }
      end

      # One row for each method, however many processes ran it.
      def shapes
        @tables.shapes.group_by { [_1.function, _1.line] }.values.map do |rows|
          rows.max_by { [_1.too_complex ? 1 : 0, _1.shapes] }.dup.tap { _1.changes = rows.sum(&:changes) }
        end
      end

      private

      def cost(names)
        (@costs ||= {})[names] ||= names.sum { |name| @tables.detail("#{name}_ns").grep(Integer).min || 0 }
      end

      def site_findings
        judged.filter_map do |site|
          next unless site.misses > 1 && MISS_COSTS.key?(site.cause)

          lost = site.misses_by_cause.sum { |cause, count| count * cost(MISS_COSTS.fetch(cause, [])) }
          Finding.new(:site, site, site.file, site.line, lost)
        end
      end

      def invalidation_findings
        blames.map do |blame|
          lost = blame.times * cost(CHANGE_COSTS.fetch(blame.cause, %w[definition]))
          Finding.new(:invalidation, blame, blame.file, blame.line, lost)
        end
      end

      # A change of shape is taken to cost what a change of class does: each is one table lookup.
      def shape_findings
        shapes.select { _1.too_complex || _1.shapes >= MANY_SHAPES }.map do |row|
          Finding.new(:shapes, row, @tables.functions[row.function].file, row.line,
                      row.changes * cost(%w[polymorphic_miss]))
        end
      end
    end
  end
end
