# frozen_string_literal: true

require_relative "../recording/duration"

module Rbsight
  class CLI
    # What push and continuous share.
    module Pushing
      DEFAULT_TIMEOUT = "10s"

      private

      def define_push_flags(parser)
        parser.separator("\nPyroscope (log in with RBSIGHT_PYROSCOPE_USER and RBSIGHT_PYROSCOPE_PASSWORD):")
        flag(parser, :pyroscope, "--pyroscope URL", "the server (default: RBSIGHT_PYROSCOPE_URL)")
        flag(parser, :name, "--name NAME", "the service's name")
        parser.on("--label KEY=VALUE", "a label for every profile; may be repeated") { (flags[:labels] ||= []) << _1 }
        flag(parser, :tenant, "--tenant ID", "sent as X-Scope-OrgID")
        flag(parser, :timeout, "--timeout TIME", "for each request (default: #{DEFAULT_TIMEOUT})")
      end

      def setting(name) = ENV.fetch("RBSIGHT_PYROSCOPE_#{name}", "").then { _1 unless _1.empty? }
      def url = flags[:pyroscope] || setting("URL")

      def sender_for(folder)
        raise ArgumentError, "there is no server to push to: add --pyroscope URL" unless url

        %w[client sender series].each { require_relative "../pyroscope/#{_1}" }
        timeout = Recording::Duration.within(:timeout, flags.fetch(:timeout, DEFAULT_TIMEOUT), "10ms", "10m")
        server =
          Pyroscope::Client.new(url, Pyroscope::Series.new(flags[:name] || setting("NAME"), flags.fetch(:labels, [])),
                                timeout: timeout, user: setting("USER"), password: setting("PASSWORD"),
                                tenant: flags[:tenant] || setting("TENANT"))
        Pyroscope::Sender.new(folder, server) { complain(_1) }
      end

      # Sends until the block, which waits for at most the seconds that it is given, is true. Then a last round.
      def keep_sending(sender)
        nil until yield sender.round
        sender.round
      end

      def complain(message)
        err.puts("rbsight: #{Report::Terminal.safe(message)}")
      rescue Errno::EPIPE, Errno::EIO
        nil
      end
    end
  end
end
