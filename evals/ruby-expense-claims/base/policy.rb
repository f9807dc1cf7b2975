module Policy
  module_function

  # Nobody approves a claim that they filed.
  def approve?(user, claim)
    return false unless claim.state == :submitted

    user.role == :manager && user.department == claim.department && user.id != claim.owner_id
  end

  def withdraw?(user, claim)
    claim.state == :submitted && user.id == claim.owner_id
  end
end
