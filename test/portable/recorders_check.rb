# frozen_string_literal: true

require_relative "suite"

PortableSuite.load("{trace/*,memory/*,cli/{commands,processes,record},integrations/events}")
