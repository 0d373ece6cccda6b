# frozen_string_literal: true

return if Rbsight.const_get(:Recording).const_defined?(:Agent, false)

require_relative "socket_folder"

module Rbsight
  module Recording
    # Checks what a client asks for; binding/agent.c does the rest.
    module Agent
      class << self
        # .call runs at a safepoint of one of the program's threads, where nothing may be loaded or read.
        def listen
          fault = Support.scheduler_fault
          raise Error, fault if fault

          CallSites.const_get(:MissCosts)
          InlineScript.text
          Native.listen_in(SocketFolder.path, self)
          Integrations.enable(:servers, :web) if %w[1 true].include?(ENV.fetch("RBSIGHT_INTEGRATIONS", nil))
        end

        # The options of the recording, from a line of NAME=VALUE for each.
        def call(request)
          given = request.scan(/^(\w+)=(.*)$/).to_h.transform_keys(&:to_sym)
          allowed = given.delete(:allow_jit_off)
          check_known(given)
          options = Options.new(**given)
          if options.spoils_running_jit? && !allowed
            raise Error, "#{options.subject} would turn its #{Options.jit} off for good (--allow-jit-off allows that)"
          end

          options.to_native
        end

        private

        # The command may be of a later release than the application's gem.
        def check_known(given)
          unknown = given.find do |name, value|
            !Options::DEFAULTS.key?(name) || (name == :mode && !Options::MEASURES.key?(value.downcase.to_sym))
          end
          raise Error, "its rbsight #{VERSION} does not know #{unknown.join("=")}" if unknown
        end
      end
    end

    Agent.listen
  end
end
