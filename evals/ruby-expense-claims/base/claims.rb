require_relative "policy"

User = Struct.new(:id, :role, :department)
Claim = Struct.new(:owner_id, :department, :cents, :state)

class Claims
  Forbidden = Class.new(StandardError)

  def submit(user, cents)
    raise ArgumentError, "amount must be positive" unless cents.positive?

    Claim.new(user.id, user.department, cents, :submitted)
  end

  def approve(user, claim)
    raise Forbidden unless Policy.approve?(user, claim)

    claim.state = :approved
  end

  def withdraw(user, claim)
    raise Forbidden unless Policy.withdraw?(user, claim)

    claim.state = :withdrawn
  end
end
