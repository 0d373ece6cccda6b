# frozen_string_literal: true

module Rbsight
  module Model
    # Folds the native frames that only carry Ruby calls into their callers, and forgets addresses. A function is folded
    # everywhere or nowhere, so that the figures of those that remain are whole.
    class VmFrames
      RUBY_LIBRARY = /\A(?:lib)?ruby[\d.-]*(?:\.so[\d.]*)?\z/
      NAMES = Regexp.union(
        /\A(?:rb_)?vm_(?:exec|call|sendish|send|invoke|yield|opt_send|bh_to_procval|get_ep|push_frame|pop_frame)/,
        /\A(?:rb_)?vm_(?:caller_setup|callee_setup|proc_call|method_cfunc_entry|frame_method_entry)/,
        /\A(?:ractor_safe_)?call_cfunc_/, /\A(?:invoke_(?:iseq_)?block|invoke_bmethod|builtin_invoker|jit_exec)/,
        /\Arb_(?:yield|funcall|check_funcall|call0|call_super|block_call|lambda_call|iterate|proc_call|obj_call_init)/,
        /\Arb_(?:ensure|ec_ensure|protect|v?rescue|catch_obj|ec_exec_node|ec_yield|iseq_eval|eval_cmd)/,
        /\A(?:send_internal|check_funcall|yield_under|iterate_method|loop_i\z|vm_catch_protect|setup_parameters)/
      )

      STARTUP = /\A(?:_start|main|__libc_start_\w+|start_thread|_*clone3?)\z/

      def initialize(tables)
        @tables = tables
      end

      def fold
        return @tables unless @tables.frames.key?("address")

        frames = @tables.frames.slice("function", "line")
        frame_ids, distinct = frames.fetch("function").number_pairs(frames.fetch("line"))
        keys = ((frame_ids.take(@tables.stacks.fetch("frame")) + 1) * shown) - 1
        moved_to, parents, stack_frames = @tables.parents.merge_stacks(keys)
        @tables.remap("stack", moved_to).with(frames: frames.transform_values { _1.take(distinct) },
                                              stacks: { "parent" => parents, "frame" => stack_frames })
      end

      private

      def by_function
        values = Array.new(@tables.functions.size) { yield(@tables.functions[_1], _1) }
        Column.from(values).take(@tables.functions_of_stacks)
      end

      # 1 or 0 for each stack. Above the first frame of Ruby code there is only what starts the process or thread.
      def shown
        inside_ruby = @tables.parents.inherit(by_function { |function, _| function.kind == "native" ? -1 : 0 }) + 1
        leading = leading_to_ruby
        inside_ruby * by_function { |function, id| vm_frame?(function, leading[id]) ? 0 : 1 }
      end

      # For each function, how many Ruby frames lie below its own.
      def leading_to_ruby
        ruby = by_function { |function, _| %w[ruby c].include?(function.kind) ? 1 : 0 }
        @tables.parents.sum_up(ruby).sum_by(@tables.functions_of_stacks, @tables.functions.size)
      end

      # Of a function without a name, all that can be told is where it leads.
      def vm_frame?(function, ruby_frames_below)
        return true if function.role == "jit" || (function.library && STARTUP.match?(function.name))
        return false unless RUBY_LIBRARY.match?(function.library.to_s)

        function.role == "unnamed" ? ruby_frames_below.positive? : NAMES.match?(function.name)
      end
    end
  end
end
