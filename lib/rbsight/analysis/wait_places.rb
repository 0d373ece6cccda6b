# frozen_string_literal: true

require_relative "../profile/source_path"

module Rbsight
  module Analysis
    # What a stack says about a wait on it: the call that waits, and whose code made that call.
    class WaitPlaces
      # `call` is a key of CALLS, :unknown where no method is known, or :other.
      # `code` is :app if the application made the call, :for_app if a library made it for the application, or :library.
      # `outer` is whether the call is in its thread's outer loop, and `looped` whether it stands directly in a `loop`.
      Place = Struct.new(:call, :code, :outer, :looped)
      CALLS = {
        join: /\AThread#(?:join|value)\z/,
        child: /\AProcess(?:::Status)?\.wait(?:pid|all)?2?\z/,
        queue: /\A(?:(?:Thread::)?(?:(?:Sized)?Queue#pop|Mutex#sleep|ConditionVariable#wait)|Monitor#wait_for_cond)\z/,
        sleep: /\A(?:Kernel[#.]sleep|Thread\.stop)\z/,
        event_loop: /\AIO::Event::Selector::\w+#select\z/,
        io: /[#.]_*(?:select|e?poll|wait(?:_readable)?|(?:sys)?accept|(?:sys)?read(?:partial|line)?|gets|recv\w*)\z/
      }.freeze
      KINDS = [*CALLS.keys, :other, :unknown].freeze
      ALL = KINDS.product(%i[library for_app app], [false, true], [false, true]).map { Place.new(*_1).freeze }.freeze
      # How many methods deep an outer loop may be. Libraries wrap theirs in a few more.
      APP_LOOP_DEPTH = 1
      LIBRARY_LOOP_DEPTH = 4
      # A thread that only waits in C, such as that of Process.detach.
      WITHOUT_FRAMES = "(outside Ruby code)"
      # C code waits inside it, as the selectors of io-event do.
      WRAPPER = "Thread.handle_interrupt"
      SCHEDULER = /(?:Scheduler|Selector)\b.*#(?:run\w*|select|close)\z/
      NO_METHOD = /\A(?:block in |eval in |<)/

      def initialize(tables)
        @tables = tables
        @functions = tables.functions_of_stacks
        @parents = tables.parents
      end

      # For each stack, an index into ALL.
      def ids
        callers = @tables.innermost_stacks(@tables.stack_flags { !_1.core? })
        direct = @tables.stack_flags { Model::SourcePath.app?(_1) }.take(callers).at_least(1)
        code = direct.choose(2, @parents.sum_down(@tables.stack_flags { Model::SourcePath.own?(_1) }).at_least(1))
        (((((calls(callers) * 3) + code) * 2) + outer(direct)) * 2) + looped(callers)
      end

      private

      # Open3 joins threads only to wait for a command.
      def calls(callers)
        found = @parents.inherit(Column.from(@tables.functions.map { kind(_1) }).take(@functions))
        found = found.at_least(0).choose(found, KINDS.size - 1)
        found = called_by(found, :join, :child, callers, /\bOpen3[#.]/)
        called_by(found, :io, :event_loop, callers, SCHEDULER)
      end

      # Each `call` whose caller matches counts as `instead`.
      def called_by(found, call, instead, callers, pattern)
        matching = @tables.stack_flags { _1.name.match?(pattern) }.take(callers).at_least(1)
        ((found - KINDS.index(call).to_i).choose(0, 1) * matching).choose(KINDS.index(instead).to_i, found)
      end

      def kind(function)
        return CALLS.keys.index(:sleep).to_i if function.name == WITHOUT_FRAMES
        return -1 if !%w[ruby c].include?(function.kind) || function.name == WRAPPER

        (CALLS.values.index { _1.match?(function.name) } if function.core?) || CALLS.size
      end

      def outer(direct)
        depths = @parents.sum_down(@tables.stack_flags { !_1.core? && !NO_METHOD.match?(_1.name) })
        direct.choose(APP_LOOP_DEPTH, LIBRARY_LOOP_DEPTH).at_least(depths)
      end

      def looped(callers)
        above = @tables.innermost_stacks(@tables.stack_flags { _1.kind != "native" }).take(@parents.take(callers))
        @tables.stack_flags { _1.name == "Kernel#loop" }.take(above).at_least(1)
      end
    end
  end
end
