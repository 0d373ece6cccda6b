# frozen_string_literal: true

module Rbsight
  module Recording
    # Ruby refuses to load a file inside a signal trap, since that takes a lock. Another thread may.
    module OutsideTrap
      class << self
        def run(&)
          inside? ? on_other_thread(&) : yield
        end

        private

        def inside?
          Thread::Mutex.new.synchronize { false }
        rescue ThreadError
          true
        end

        # The thread must not end with the error, or Thread.abort_on_exception would raise it a second time.
        def on_other_thread
          value, error = Thread.new do
            [yield, nil]
          rescue Exception => e # rubocop:disable Lint/RescueException -- raised again below
            [nil, e]
          end.value
          error ? raise(error) : value
        end
      end
    end
  end
end
