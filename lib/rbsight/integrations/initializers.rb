# frozen_string_literal: true

require_relative "wrapping"

module Rbsight
  module Integrations
    # Labels each of Rails' initializers by `initializer`, its name.
    module Initializers
      extend Wrapping

      def self.wrap_rails(initializer_class)
        wrap(initializer_class, :run) do |initializer, run, arguments, block|
          enter(run, arguments, block) { { initializer: initializer.name } }
        end
      end
    end
  end
end
