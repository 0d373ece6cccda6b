# frozen_string_literal: true

ACCOUNTS = Mutex.new
LEDGER = Mutex.new

def pay = ACCOUNTS.synchronize { sleep(0.1) && LEDGER.synchronize { :paid } }
def refund = LEDGER.synchronize { sleep(0.1) && ACCOUNTS.synchronize { :refunded } }

Thread.new { pay }.name = "payments"
Thread.new { refund }.name = "refunds"
sleep
