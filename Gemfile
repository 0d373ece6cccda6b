# frozen_string_literal: true

source "https://rubygems.org"

gemspec

# RDoc is the copy that ships with Ruby: the gem would pull in psych, which needs libyaml's headers to build.
# The linters and the profilers that the benchmark compares are in gemfiles/.
gem "minitest", "5.27.0"
gem "rake", "13.4.2"
gem "rexml", "3.4.4"
gem "rspec-core", "3.13.6"
gem "rspec-expectations", "3.13.5"
