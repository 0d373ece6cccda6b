# frozen_string_literal: true

module Rbsight
  module Recording
    # Where agents and their clients meet. Not under TMPDIR, which a service and a shell seldom agree on.
    module SocketFolder
      def self.path
        chosen = ENV.fetch("RBSIGHT_SOCKET_FOLDER", "")
        chosen.empty? ? "/tmp/rbsight-#{Process.euid}" : File.expand_path(chosen)
      end
    end
  end
end
