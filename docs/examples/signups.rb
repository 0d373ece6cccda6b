# frozen_string_literal: true

def signups
  Array.new(20_000) { |n| "User#{n % 15_000}@example.com " }
end

def clean(address)
  address.strip.downcase
end

def unique(addresses)
  seen = []
  addresses.each do |address|
    seen << address unless seen.include?(address)
  end
  seen
end

puts unique(signups.map { |address| clean(address) }).size
