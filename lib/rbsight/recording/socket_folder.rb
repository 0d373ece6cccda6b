# frozen_string_literal: true

require_relative "output_path"

module Rbsight
  module Recording
    # Where agents and their clients meet. Not under TMPDIR, which a service and a shell seldom agree on.
    module SocketFolder
      def self.path
        chosen = ENV.fetch("RBSIGHT_SOCKET_FOLDER", "")
        chosen.empty? ? "/tmp/rbsight-#{Process.euid}" : OutputPath.absolute(chosen)
      end
    end
  end
end
