# frozen_string_literal: true

require_relative "whole_process"

Rbsight.const_get(:Recording)::WholeProcess.start
