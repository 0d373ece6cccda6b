# frozen_string_literal: true

require_relative "site_columns"

module Rbsight
  # Lists the call sites of live code. It goes through Ruby's own reflection methods, which a class may override.
  class SiteFinder
    ISeq = RubyVM::InstructionSequence
    REFLECTION = %i[instance_method instance_methods private_instance_methods]
                 .to_h { [_1, Module.instance_method(_1)] }.freeze
    SINGLETON_CLASS = Kernel.instance_method(:singleton_class)
    EMPTY_CACHES = %i[empty stale].to_h { [_1, CallSite::Cache.new(state: _1).freeze] }.freeze

    def initialize
      @columns = SiteColumns.new
    end

    def find(code)
      fault = Support.mode_fault(:sites)
      raise Error, "call sites cannot be read here: #{fault}" if fault

      # Every cache is read before anything else is done, since that could change it.
      rows = with_nested(roots(code)).map { [_1, Native.call_sites(_1)] }
      rows.flat_map { |iseq, sites| sites.map { site(iseq, _1) } }.freeze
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
      method = method.super_method until method.nil? || method.owner.equal?(owner)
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
        pending.concat(iseq.to_enum(:each_child).to_a.reverse)
      end
      found.keys
    end

    # The row is that of binding/call_sites.c.
    def site(iseq, row)
      name, kind, line, node_id, length, splat, keywords, keyword_splat, block_argument, *cache = row
      file = iseq.absolute_path || iseq.path
      arguments = CallSite::Arguments.new(length:, splat:, keywords:, keyword_splat:, block_argument:).freeze
      CallSite.new(file: -file, line:, column: @columns.find(file, line, name || :super, node_id),
                   name: name || iseq.base_label.to_sym, kind:, within: -iseq.label, cache: cache_of(*cache),
                   arguments:).freeze
    end

    def cache_of(state, receiver_class, owner, name)
      EMPTY_CACHES.fetch(state) do
        CallSite::Cache.new(state:, receiver_class:, owner:, target: owner && name && method_in(owner, name)).freeze
      end
    end
  end
end
