# frozen_string_literal: true

require_relative "site_columns"

module Rbsight
  module CallSites
    # Lists the call sites of live code. It goes through Ruby's own reflection methods, which a class may override.
    class SiteFinder
      ISeq = RubyVM::InstructionSequence
      REFLECTION = %i[instance_method instance_methods private_instance_methods]
                   .to_h { [_1, Module.instance_method(_1)] }.freeze
      SAME = BasicObject.instance_method(:equal?)
      SINGLETON_CLASS = Kernel.instance_method(:singleton_class)
      EMPTY_CACHES = %i[empty stale].to_h { [_1, CallSite::Cache.new(state: _1).freeze] }.freeze

      def find(code)
        fault = Recording::Support.mode_fault(:sites)
        raise Error, "call sites cannot be read here: #{fault}" if fault

        # Every cache is read before anything else is done, since that could change it.
        rows = with_nested(roots(code)).map { [_1, Native.call_sites(_1)] }
        rows.flat_map { |iseq, sites| sites_of(iseq, sites) }.freeze
      end

      private

      def roots(code)
        case code
        when ISeq then [code]
        when Method, UnboundMethod, Proc then [ISeq.of(code)].compact
        when Module then [code, SINGLETON_CLASS.bind_call(code)].flat_map { own_methods(_1) }.filter_map { ISeq.of(_1) }
        else raise TypeError, "Rbsight.call_sites takes a method, proc, instruction sequence, class or module"
        end
      end

      def own_methods(owner)
        names = %i[instance_methods private_instance_methods].flat_map { REFLECTION.fetch(_1).bind_call(owner, false) }
        names.sort.filter_map { method_in(owner, _1) }
      end

      # A prepended module may stand before the owner's own method.
      def method_in(owner, name)
        method = REFLECTION.fetch(:instance_method).bind_call(owner, name)
        method = method.super_method until method.nil? || SAME.bind_call(method.owner, owner)
        method
      rescue NameError
        nil
      end

      def with_nested(roots)
        found = {}.compare_by_identity
        pending = roots.reverse
        while (iseq = pending.pop)
          next if found.key?(iseq)

          found[iseq] = true
          place = pending.size
          iseq.each_child { pending.insert(place, _1) } # steep:ignore UnexpectedBlockGiven
        end
        found.keys
      end

      # The rows are those of binding/call_sites.c.
      def sites_of(iseq, rows)
        file = -(iseq.absolute_path || iseq.path)
        within = -iseq.label
        rows.map do |row|
          name, kind, line, node_id, shape, state, receiver_class, owner, method = row
          CallSite.new(file, line, name || iseq.base_label.to_sym, kind, CallSite::Arguments.unpack(shape),
                       within, cache_of(state, receiver_class, owner, method)) do
            SiteColumns.find(file, line, name || :super, node_id)
          end
        end
      end

      def cache_of(state, receiver_class, owner, name)
        EMPTY_CACHES.fetch(state) do
          CallSite::Cache.new(state:, receiver_class:, owner:, target: owner && name && method_in(owner, name)).freeze
        end
      end
    end
  end
end
