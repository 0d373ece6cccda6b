# frozen_string_literal: true

require_relative "../test_helper"

class SitesCase < TestCase
  SPEAKERS = "GC.disable; ALL = Array.new(20) { Object.const_set(\"K\#{_1}\", Class.new { def speak = 1 }).new }; " \
             "def ask(one) = one.speak"

  def sites_of(source, *flags) = profile_of(source, *flags, mode: :sites)
  def site(profile, name, **options) = json(profile, **options)["sites"].find { _1["method"] == name }
  def prose(profile, **options) = text(profile, :sites, **options).split.join(" ")

  # Runs a program that uses the API, and returns what its last line evaluates to.
  def value_of(source)
    *body, last = source.lines(chomp: true)
    program = "require 'rbsight'; require 'json'; #{body.join("\n")}\nputs JSON.generate((#{last}))"
    JSON.parse(assert_success(ruby(program)).out)
  end
end
