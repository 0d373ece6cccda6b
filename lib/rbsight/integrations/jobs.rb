# frozen_string_literal: true

require_relative "wrapping"

module Rbsight
  module Integrations
    # Labels jobs by `job`, their class.
    module Jobs
      extend Wrapping

      class << self
        def wrap_active_job(execution)
          wrap(execution, :perform_now) do |job, perform, arguments, block|
            enter(perform, arguments, block) { { job: job.class.name || "(anonymous class)" } }
          end
        end

        # The server's chain gets a job, and the client's a class or its name.
        def wrap_sidekiq(chain_class)
          wrap(chain_class, :invoke) do |_, invoke, arguments, block|
            job, fields = arguments
            if job.is_a?(Module) || job.is_a?(String) || !fields.is_a?(Hash)
              call_under(Wrapping::NO_LABELS, invoke, arguments, block)
            elsif fields["wrapped"] # an Active Job, which is counted as it is performed
              call_under(Native.encode_labels({ job: fields["wrapped"] }), invoke, arguments, block)
            else
              enter(invoke, arguments, block) { { job: fields["class"] } }
            end
          end
        end
      end
    end
  end
end
