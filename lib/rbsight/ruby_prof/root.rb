# frozen_string_literal: true

require_relative "thread"

module RubyProf
  # The top of a fiber's calls. A trace has a stand-in there, and ruby-prof a method of the program.
  class Root
    BLOCK = "(profiled block)"

    attr_reader :node, :thread_id, :fiber_id
    # `block` is the function that the fiber began with. `open_calls` has a node and a function for each call that was
    # in progress at the stop, outermost first.
    attr_accessor :overhead, :block, :open_calls

    def initialize(thread_id, fiber_id)
      @node = CallTree.new(MethodInfo.new(Identity.global("(thread)"), nil))
      @thread_id = thread_id
      @fiber_id = fiber_id
      @overhead = 0.0
      @block = nil
      @open_calls = []
    end

    def called?
      CallTreeVisitor.new(node).visit { |each, _| return true if each.parent && each.called.positive? }
      false
    end

    # The method in which the block is written, or else the one that the fiber began with, as for an Enumerator.
    def named(methods)
      function = block
      return replacement(method_around(function, "(thread)", methods), [node]) if function

      first, second = node.children
      return node if first.nil? || second

      replacement(first.target.__send__(:identity), [node, first]).tap { _1.measurement.called = first.called }
    end

    # The calls that were in progress from start to stop are no part of the profile. The root is the method that has
    # the place of the start, or if the profile outlasted that, the innermost of those calls.
    def without_callers(place, methods)
      callers = lasting_calls
      return replacement(Identity.global("(main)"), callers) unless place

      file, line = place
      function = function_for(file, line, callers)
      replacement(function ? method_around(function, BLOCK, methods) : Identity.global(BLOCK, file, line), callers)
    end

    private

    def lasting_calls
      callers = [node]
      open = open_calls.to_h { |each, _| [each.__id__, true] }
      while callers.last.children.map(&:called) == [0] && open.key?(callers.last.children.fetch(0).__id__)
        callers.concat(callers.last.children)
      end
      callers
    end

    def function_for(file, line, callers)
      functions = open_calls.filter_map { |each, function| function if function.file && callers.include?(each) }
      functions.reverse.find { has?(_1, file, line) } || functions.last
    end

    # The trace has absolute paths, and Ruby may show a relative one.
    def has?(function, file, line)
      (function.line..function.last_line).cover?(line) &&
        (function.file == file || function.file.to_s.end_with?("/#{file.delete_prefix("./")}"))
    end

    def method_around(function, label, methods)
      identity = Identity.of_function(function)
      return Identity.global(label, function.file, function.line) unless identity.method_name

      methods[identity.key]&.__send__(:identity) || identity
    end

    def replacement(identity, chain)
      top = CallTree.new(MethodInfo.new(identity, nil))
      chain.each { top.measurement.merge!(_1.measurement) }
      chain.last.children.each { top.add_child(_1) }
      top
    end
  end
  private_constant :Root
end
